pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let chars: Vec<char> = word.chars().collect();
        match lines.last_mut() {
            Some(line) if line.chars().count() + 1 + chars.len() <= width => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.extend(chars.chunks(width).map(String::from_iter)),
        }
    }
    lines
}
