// Scripts that make the repositories in which git's sequences run.

/** `other` differs in agent files and in both packages, `topic` only in packages/a, and `main` has moved on from both. */
export const PLAIN = `
  git init -q
  mkdir -p .claude/skills/ship .husky packages/a packages/b docs
  printf '1\\n2\\n3\\n4\\n5\\n6\\n7\\n8\\n' > AGENTS.md
  ln -s AGENTS.md CLAUDE.md
  printf -- '---\\ndescription: Ships\\n---\\nOld.\\n' > .claude/skills/ship/SKILL.md
  echo '{}' > .claude/settings.json; echo '{"mcpServers":{}}' > .mcp.json; echo true > .husky/pre-commit
  echo a > a.js; echo a > packages/a/index.js; echo b > packages/b/index.js; echo Rules. > packages/b/AGENTS.md
  echo Notes. > docs/notes.md; echo '*.log' > .gitignore
  git add -A; git commit -qm First; git tag v1
  git switch -qc other
  sed -i 1s/1/one/ AGENTS.md; echo New. >> .claude/skills/ship/SKILL.md; echo exit 0 > .husky/pre-commit
  echo '{"model":"x"}' > .claude/settings.json; git rm -q .mcp.json
  mkdir .codex; echo 'model = "x"' > .codex/config.toml
  echo a2 >> packages/a/index.js; echo b2 >> packages/b/index.js
  git add -A; git commit -qm Other
  git switch -q main
  sed -i 8s/8/eight/ AGENTS.md; echo more >> a.js; git commit -qam Second
  git switch -qc topic; echo t > packages/a/topic.js; git add -A; git commit -qm Topic; git switch -q main`

export const DIRTY = `${PLAIN}
  echo Mine. >> AGENTS.md; echo mine >> a.js; echo Mine. > CLAUDE.local.md; echo x > debug.log`

export const CONFLICT = `${PLAIN}
  git switch -qc rival v1; sed -i 8s/8/acht/ AGENTS.md; git commit -qam Rival; git switch -q main`

/** The remote lies in an ignored folder of the workspace, and is one commit ahead. */
export const WITH_REMOTE = `${PLAIN}
  echo remotes >> .git/info/exclude; git clone -q --bare . remotes/origin.git
  git remote add origin "$PWD/remotes/origin.git"; git fetch -q origin; git branch -qu origin/main
  git switch -q --detach; echo Pulled. >> AGENTS.md; echo c >> packages/b/index.js; git commit -qam Upstream
  git push -q remotes/origin.git HEAD:main; git switch -q main; git branch -qD other`

export const LINKED = `${PLAIN}
  git worktree add -q -b work ../linked`

const LIBRARY = `
  git init -q remotes/library; echo remotes >> .git/info/exclude
  (cd remotes/library; echo Library. > AGENTS.md; git add -A; git commit -qm One; git branch old
   echo two > two; echo More. >> AGENTS.md; git add -A; git commit -qm Two)`

export const BESIDE_LIBRARY = PLAIN + LIBRARY

export const WITH_SUBMODULE = `${BESIDE_LIBRARY}
  git submodule add -q ./remotes/library vendor/library; git commit -qm Submodule`

export const SUBMODULE_NOT_FETCHED = `${WITH_SUBMODULE}
  git submodule deinit -q -f vendor/library; rm -rf .git/modules`

export const WITH_LFS = `${PLAIN}
  git lfs install >/dev/null; git lfs track '*.bin' >/dev/null
  seq 1000 > data.bin; git add -A; git commit -qm Data
  git switch -qc data; seq 2000 > data.bin; git commit -qam More; git switch -q main`

export const BEFORE_LFS = `${PLAIN}
  git lfs install --skip-repo >/dev/null; echo '*.bin filter=lfs -text' > .gitattributes`

export const WITH_GLOBAL_CONFIG = `${CONFLICT}
  mkdir -p ~/hooks ~/tools ~/.config/git ~/dotfiles ~/template/hooks
  printf '#!/bin/sh\\n! git diff --cached | grep -q FORBIDDEN\\n' > ~/hooks/pre-commit
  printf '#!/bin/sh\\necho Checked. >> "$1"\\n' > ~/dotfiles/stamp; ln -s ~/dotfiles/stamp ~/hooks/commit-msg
  printf '#!/bin/sh\\ncat "$2" >> "$1"\\n' > ~/tools/both; printf '#!/bin/sh\\ntr a-z A-Z\\n' > ~/tools/upper
  cp ~/hooks/pre-commit ~/template/hooks; chmod +x ~/hooks/pre-commit ~/dotfiles/stamp ~/tools/* ~/template/hooks/*
  printf 'AGENTS.md merge=both\\n*.up filter=upper\\n' > ~/.config/git/attributes
  echo '*.tmp' > ~/dotfiles/ignore; ln -s dotfiles/ignore ~/.gitignore
  git config --global core.hooksPath '~/hooks'; git config --global core.excludesFile '~/.gitignore'
  git config --global merge.both.driver '~/tools/both %A %B'; git config --global filter.upper.clean "$HOME/tools/upper"
  git config --global init.templateDir '~/template'
  git config --file ~/dotfiles/aliases alias.save '!git add -A && git commit -qm Saved'
  git config --file ~/dotfiles/aliases alias.co checkout; git config --global include.path '~/dotfiles/aliases'`

export const WITH_OWN_FILES = `${PLAIN}
  mkdir ~/dotfiles; printf '#!/bin/sh\\n! git diff --cached | grep -q FORBIDDEN\\n' > ~/dotfiles/check
  chmod +x ~/dotfiles/check; ln -s ~/dotfiles/check .git/hooks/pre-commit
  echo '*.secret' > ~/ignored; git config core.excludesFile '~/ignored'
  git config --file ~/work.inc user.email ada@work.example; git config include.path '~/work.inc'`

/** As in husky, the hook is a stub that runs the script beside its folder, if there is one. */
export const LINKED_WITH_HUSKY = `${LINKED}
  mkdir .husky/_; echo '*' > .husky/_/.gitignore; echo 'exit 1' > .husky/pre-commit
  printf '#!/bin/sh\\ns=$(dirname "$0")/../pre-commit\\n[ ! -f "$s" ] || sh "$s"\\n' > .husky/_/pre-commit
  chmod +x .husky/_/pre-commit; git config core.hooksPath "$PWD/.husky/_"`

export const WITH_NESTED = `${PLAIN}
  git clone -q . vendor/copy; echo vendor >> .git/info/exclude; cd vendor/copy
  git config core.pager less; echo true > .git/hooks/pre-push`

/** A plugin that dscode has loaded is tracked, and differs between the branches. */
export const WITH_PLUGIN = `${PLAIN}
  mkdir .dscode; echo '- insert: [{ id: mine, name: ./mine.mjs }]' > .dscode/config.yml
  echo 'export default { setup() {} }' > .dscode/mine.mjs; git add -A; git commit -qm Plugin
  git switch -qc overlay; echo '# A remark.' >> .dscode/config.yml; git commit -qam Overlay
  git switch -qc plugin; echo '// A remark.' >> .dscode/mine.mjs; git commit -qam Remark; git switch -q main`
