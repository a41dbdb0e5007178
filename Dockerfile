# dscode for unattended runs. docs/install.md says how to use it. This file has not been built.

# The image to add dscode to: Debian 12, Ubuntu 22.04 or later, or one made from them, with your project's toolchain.
ARG BASE=debian:bookworm-slim

FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm run pack:portable \
 && mkdir /opt/dscode \
 && tar -xzf dscode-*.tar.gz -C /opt/dscode --strip-components=1 --no-same-owner

FROM ${BASE}
USER root
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates git \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/dscode /opt/dscode
# Open to any user, so that `--user` can name the owner of the repository.
RUN ln -s /opt/dscode/bin/dscode /usr/local/bin/dscode \
 && install -d -m 1777 /home/agent /work
ENV HOME=/home/agent
USER 1000:1000
WORKDIR /work
ENTRYPOINT ["dscode"]
CMD ["--help"]
