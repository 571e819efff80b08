//! A trial's inputs, as JSON and as fields of text.

use spvlab::protocol::{Field, InputEdit};
use spvlab::run::{Data, Words};

/// Larger integers are shown in hexadecimal, since they are more often bits than counts.
const LARGEST_DECIMAL: u32 = 999_999;

pub fn from_json(json: &str) -> Result<Data, String> {
    serde_json::from_str(json).map_err(|error| format!("The inputs are not understood: {error}."))
}

pub fn to_json(data: &Data) -> String {
    serde_json::to_string(data).expect("inputs have no maps")
}

pub fn fields(data: &Data) -> impl Iterator<Item = Field> {
    entries(data).map(|(list, entry)| {
        let words = (0..entry.words.len()).map(|position| show(entry, position));
        Field { label: label(list, entry), text: words.collect::<Vec<_>>().join(" ") }
    })
}

/// Gives the JSON after an edit, or says what is wrong with the edit.
pub fn edit(json: &str, edit: &InputEdit) -> Result<String, String> {
    let data = match edit {
        InputEdit::Json(text) => from_json(text)?,
        InputEdit::Shuffle => {
            let Data { seed, entry_point, stage, .. } = from_json(json).unwrap_or_default();
            Data { entry_point, stage, ..Data::from_seed(seed.unwrap_or(0).wrapping_add(1)) }
        }
        InputEdit::Field(index, text) => {
            let mut data = from_json(json)?;
            if let Some(entry) = data.lists_mut().into_iter().flatten().nth(*index) {
                set_words(entry, text)?;
            }
            data
        }
    };
    Ok(to_json(&data))
}

pub fn entries(data: &Data) -> impl Iterator<Item = (&'static str, &Words)> {
    data.lists()
        .into_iter()
        .flat_map(|(list, entries)| entries.iter().map(move |entry| (list, entry)))
}

pub fn label(list: &str, entry: &Words) -> String {
    let kind = match list {
        "locations" | "built_ins" => "",
        "buffers" => "buffer",
        "images" => "image",
        "payloads" => "payload",
        "push_constants" => "push constants",
        other => other,
    };
    format!("{kind} {}", entry.label()).trim().to_owned()
}

/// Reading the text back gives the same bits.
pub fn show(entry: &Words, position: usize) -> String {
    let word = entry.words[position];
    match entry.floats.binary_search(&(position as u32)) {
        Ok(_) if !f32::from_bits(word).is_nan() => format!("{:?}", f32::from_bits(word)),
        Err(_) if word <= LARGEST_DECIMAL => word.to_string(),
        _ => format!("{word:#x}"),
    }
}

fn set_words(entry: &mut Words, text: &str) -> Result<(), String> {
    let (mut words, mut floats) = (Vec::new(), Vec::new());
    let numbers =
        text.split(|it: char| it.is_whitespace() || it == ',').filter(|it| !it.is_empty());
    for (position, number) in (0..).zip(numbers) {
        let was_float = entry.floats.contains(&position);
        let (word, is_float) = parse(number, was_float).ok_or_else(|| {
            format!("`{number}` is not a 32-bit number. Write one like 7, -7, 0.5 or 0xff.")
        })?;
        words.push(word);
        floats.extend(is_float.then_some(position));
    }
    (entry.words, entry.floats) = (words, floats);
    Ok(())
}

/// Where the shader reads a float, `1` means 1.0. Hexadecimal always gives the bits.
fn parse(number: &str, is_float: bool) -> Option<(u32, bool)> {
    if let Some(digits) = number.strip_prefix("0x") {
        return Some((u32::from_str_radix(digits, 16).ok()?, is_float));
    }
    let is_integer = number.trim_start_matches(['-', '+']).bytes().all(|it| it.is_ascii_digit());
    if is_float || !is_integer {
        return Some((number.parse::<f32>().ok()?.to_bits(), true));
    }
    let signed = || number.parse().map(i32::cast_unsigned);
    Some((number.parse().or_else(|_| signed()).ok()?, false))
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON: &str = r#"{"buffers":[{"set":0,"binding":1,"words":[7,1056964608],"floats":[1]}]}"#;

    fn edited(text: &str) -> Result<String, String> {
        let json = edit(JSON, &InputEdit::Field(0, text.into()))?;
        Ok(fields(&from_json(&json)?).next().unwrap().text)
    }

    #[test]
    fn a_field_reads_numbers_as_the_shader_does() {
        assert_eq!(edit(JSON, &InputEdit::Field(0, "7 0.5".into())).unwrap(), JSON);
        assert_eq!(edited("-1, 1, 0x10 2.5").unwrap(), "0xffffffff 1.0 16 2.5");
        assert_eq!(edited("1 0x7fc00001 -inf").unwrap(), "1 0x7fc00001 -inf");
        for wrong in ["4294967296", "seven", "0x", "-"] {
            assert!(edited(wrong).unwrap_err().contains(wrong));
        }
    }
}
