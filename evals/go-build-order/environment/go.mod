module build

go 1.18
