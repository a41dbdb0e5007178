use wrap::wrap;

fn main() {
    assert_eq!(wrap("one two three", 7), ["one two", "three"]);
    assert_eq!(wrap("  a\t\tb\nc  ", 5), ["a b c"]);
    assert_eq!(wrap("ça où là", 5), ["ça où", "là"]);
    assert_eq!(wrap("a bcdefgh i jk", 4), ["a", "bcde", "fgh", "i jk"]);
    assert_eq!(wrap("ééééé x", 4), ["éééé", "é x"]);
    assert_eq!(wrap("abcdef g", 3), ["abc", "def", "g"]);
    assert_eq!(wrap("ab c", 1), ["a", "b", "c"]);
    assert!(wrap("", 3).is_empty());
    assert!(wrap(" \n ", 3).is_empty());
}
