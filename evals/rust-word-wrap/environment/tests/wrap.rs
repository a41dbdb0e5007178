#[test]
fn accents_are_one_wide() {
    assert_eq!(wrap::wrap("été été été", 7), ["été été", "été"]);
}
