//! SSE and line framing. The input's first line gives a limit and the sizes of the chunks; the rest is the stream.

use bytes::Bytes;
use mcpassay_protocol::{
    lines::{LineDecoder, TooLong},
    sse::{Decoder, Event},
};

use crate::input::first_line;

pub fn check(data: &[u8]) {
    let ([limit, sizes @ ..], stream) = first_line(data) else { return };
    let chunks = cut(stream, sizes);
    for limit in [usize::from(*limit), usize::MAX] {
        assert_eq!(lines(&chunks, limit), split_lines(stream, limit));
        assert_eq!(events(&chunks, limit), events(&[stream], limit), "chunking changes the events");
    }
    let unbounded = |stream: &[u8]| events(&[stream], usize::MAX).expect("there is no limit").0;
    let found = unbounded(stream);
    assert_eq!(unbounded(&with_line_feeds(stream)), found, "line endings change the events");
    assert_eq!(unbounded(&found.iter().flat_map(Event::encode).collect::<Vec<_>>()), found, "events read back changed");
}

/// Chunks of up to 15 bytes, empty ones too, and then whatever is left.
fn cut<'a>(mut stream: &'a [u8], sizes: &[u8]) -> Vec<&'a [u8]> {
    let sizes = sizes.iter().cycle().take(stream.len());
    let mut chunks: Vec<_> = sizes.map_while(|size| stream.split_off(..usize::from(size % 16))).collect();
    chunks.push(stream);
    chunks
}

/// The events, and whether one is left unfinished.
fn events(chunks: &[&[u8]], limit: usize) -> Result<(Vec<Event>, bool), TooLong> {
    let (mut decoder, mut events) = (Decoder::new(limit), Vec::new());
    for chunk in chunks {
        events.extend(decoder.push(chunk)?);
        assert!(decoder.held() <= limit, "the decoder holds more than its limit");
    }
    Ok((events, decoder.has_unfinished_event()))
}

/// The lines, and then what follows the last line feed.
fn lines(chunks: &[&[u8]], limit: usize) -> Result<Vec<Bytes>, TooLong> {
    let (mut decoder, mut lines) = (LineDecoder::new(limit), Vec::new());
    for chunk in chunks {
        decoder.push(chunk);
        while let Some(line) = decoder.next_line()? {
            lines.push(line);
        }
    }
    lines.push(decoder.finish());
    Ok(lines)
}

fn split_lines(stream: &[u8], limit: usize) -> Result<Vec<Bytes>, TooLong> {
    let bounded = |line: &[u8]| (line.len() <= limit).then(|| Bytes::copy_from_slice(line)).ok_or(TooLong(limit));
    stream.split(|byte| *byte == b'\n').map(bounded).collect()
}

fn with_line_feeds(stream: &[u8]) -> Vec<u8> {
    let kept = stream.iter().enumerate().filter(|(at, _)| !stream[..=*at].ends_with(b"\r\n"));
    kept.map(|(_, byte)| if *byte == b'\r' { b'\n' } else { *byte }).collect()
}
