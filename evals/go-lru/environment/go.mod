module lru

go 1.18
