//! Literal strings: UTF-8 and a terminating zero, packed four bytes to a word, lowest first.

/// The string at the start of `words`. Bytes that are not UTF-8 become U+FFFD.
pub fn decode_string(words: &[u32]) -> String {
    String::from_utf8(string_bytes(words).collect())
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// Appends `text`, its terminator and the padding.
pub fn encode_string(text: &str, words: &mut Vec<u32>) {
    let (whole, rest) = text.as_bytes().as_chunks();
    words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    words.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
}

/// The bytes of the string at the start of `words`, without the terminator.
pub fn string_bytes(words: &[u32]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
}

/// How many words the string at the start of `words` takes, if it is terminated.
pub fn string_words(words: &[u32]) -> Option<usize> {
    words.iter().position(|word| word.to_le_bytes().contains(&0)).map(|last| last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_of_whole_words_gets_a_word_for_its_terminator() {
        let mut words = Vec::new();
        encode_string("main", &mut words);
        encode_string("é!", &mut words);
        assert_eq!(words, [0x6e69_616d, 0, 0x0021_a9c3]);
        assert_eq!((decode_string(&words).as_str(), string_words(&words)), ("main", Some(2)));
        assert_eq!(decode_string(&words[2..]), "é!");
        assert_eq!(string_words(&words[..1]), None);
    }
}
