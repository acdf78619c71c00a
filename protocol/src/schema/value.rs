//! JSON values as JSON Schema sees them: their size, equality and arithmetic.

use std::{cmp::Ordering, fmt::Write};

use serde_json::{Number, Value};

/// The bytes of compact JSON, or `None` if brackets nest more than `levels` deep.
pub fn size(value: &Value, levels: usize) -> Option<usize> {
    let mut inner = 0;
    match value {
        Value::Null | Value::Bool(true) => return Some(4),
        Value::Bool(false) => return Some(5),
        Value::Number(number) => return Some(number_size(number)),
        Value::String(text) => return Some(string_size(text)),
        Value::Array(items) => {
            let levels = levels.checked_sub(1)?;
            for item in items {
                inner += size(item, levels)? + 1;
            }
        }
        Value::Object(members) => {
            let levels = levels.checked_sub(1)?;
            for (key, member) in members {
                inner += key_size(key) + size(member, levels)? + 1;
            }
        }
    }
    Some(bracketed(inner))
}

/// The size of a container whose entries, each with a comma after it, take `inner` bytes.
pub fn bracketed(inner: usize) -> usize {
    inner.max(1) + 1
}

/// The size of a member's name with its colon.
pub fn key_size(key: &str) -> usize {
    string_size(key) + 1
}

fn string_size(text: &str) -> usize {
    const WIDTHS: [u8; 256] = {
        let mut widths = [1; 256];
        let mut byte = 0;
        while byte <= b'\\' {
            widths[byte as usize] = match byte {
                b'"' | b'\\' | b'\x08' | b'\t' | b'\n' | b'\x0c' | b'\r' => 2,
                ..b' ' => 6,
                _ => 1,
            };
            byte += 1;
        }
        widths
    };
    text.bytes().map(|byte| usize::from(WIDTHS[usize::from(byte)])).sum::<usize>() + 2
}

fn number_size(number: &Number) -> usize {
    match number.as_u64() {
        Some(natural) => natural.checked_ilog10().unwrap_or(0) as usize + 1,
        None => number.to_string().len(),
    }
}

/// A text that two values share exactly if they are equal: `1.0` is `1`, and members have no order.
pub fn canonical(value: &Value) -> String {
    let mut text = String::new();
    write_canonical(value, &mut text);
    text
}

fn write_canonical(value: &Value, text: &mut String) {
    match value {
        Value::Array(items) => {
            text.push('[');
            for item in items {
                write_canonical(item, text);
            }
            text.push(']');
        }
        Value::Object(members) => {
            let mut members = Vec::from_iter(members);
            members.sort_unstable_by_key(|(key, _)| *key);
            text.push('{');
            for (key, member) in members {
                write_counted(key, text);
                write_canonical(member, text);
            }
            text.push('}');
        }
        Value::String(string) => write_counted(string, text),
        scalar => {
            let _ = match scalar.as_number().and_then(exact_integer) {
                Some(integer) => write!(text, "{integer},"),
                None => write!(text, "{scalar},"),
            };
        }
    }
}

fn write_counted(string: &str, text: &mut String) {
    let _ = write!(text, "{}:{string}", string.len());
}

fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

fn exact_integer(number: &Number) -> Option<i128> {
    number.as_i128().or_else(|| (is_integer(number) && float(number).abs() < 1e38).then(|| float(number) as i128))
}

pub fn is_integer(number: &Number) -> bool {
    float(number).fract() == 0.0
}

pub fn compare(left: &Number, right: &Number) -> Ordering {
    match (exact_integer(left), exact_integer(right)) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => float(left).total_cmp(&float(right)),
    }
}

/// Divides in decimal, as the numbers were written: 0.3 is a multiple of 0.1.
pub fn is_multiple(number: &Number, divisor: &Number) -> bool {
    let ((digits, exponent), (divisor, divisor_exponent)) = (decimal(number), decimal(divisor));
    let shift = exponent.abs_diff(divisor_exponent);
    if exponent >= divisor_exponent {
        // Shifting adds only factors of 2 and 5, and the divisor has fewer than 64 of either.
        (0..shift.min(64)).fold(digits % divisor, |rest, _| rest * 10 % divisor) == 0
    } else {
        let divisor = 10u128.checked_pow(shift).and_then(|scale| scale.checked_mul(divisor));
        divisor.map_or(digits, |divisor| digits % divisor) == 0
    }
}

/// The magnitude as digits and a power of ten.
fn decimal(number: &Number) -> (u128, i32) {
    if let Some(integer) = number.as_i128() {
        return (integer.unsigned_abs(), 0);
    }
    let text = format!("{:e}", float(number).abs());
    let (mantissa, exponent) = text.split_once('e').expect("scientific notation");
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat().parse().expect("at most 17 digits");
    (digits, exponent.parse::<i32>().expect("an exponent") - fraction.len() as i32)
}

/// The start of a peer's text, quoted, for a message.
pub fn quote(text: &str) -> String {
    shorten(Value::from(text).to_string())
}

pub fn shorten(mut text: String) -> String {
    const LIMIT: usize = 120;
    if text.len() > LIMIT {
        text.truncate(text.floor_char_boundary(LIMIT));
        text.push('…');
    }
    text
}
