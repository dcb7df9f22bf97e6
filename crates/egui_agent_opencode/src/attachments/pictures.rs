//! Sets a photo upright, and cuts a long screenshot into pieces that stay legible.

use std::io::Cursor;

use egui_agent_state::model::Attachment;
use image::{
    DynamicImage, ImageDecoder as _, ImageFormat, ImageReader, codecs::jpeg::JpegEncoder,
    codecs::png::PngEncoder, metadata::Orientation,
};

/// OpenCode shrinks an image until neither side is longer than this.
const LONGEST_SIDE: u32 = 2000;
/// Pieces overlap by this many pixels, so that each line of text is whole in one of them.
const OVERLAP: u32 = 80;
const MOST_PIECES: u32 = 20;
const MOST_PIXELS: u64 = 64_000_000;
const JPEG_QUALITY: u8 = 90;

/// What to send instead of an image; `None` if it is fine as it is, or cannot be decoded.
pub(super) fn legible(file: &Attachment, data: &[u8]) -> Option<Vec<Attachment>> {
    let reader = ImageReader::new(Cursor::new(data)).with_guessed_format().ok()?;
    let is_photo = reader.format() == Some(ImageFormat::Jpeg);
    let mut decoder = reader.into_decoder().ok()?;
    let (width, height) = decoder.dimensions();
    let orientation = decoder.orientation().ok()?;
    let (short, long) = (width.min(height), width.max(height));
    let is_long = long > LONGEST_SIDE * 3 / 2 && long / 5 > short / 2;
    let needs_work = is_long || orientation != Orientation::NoTransforms;
    if !needs_work || u64::from(width) * u64::from(height) > MOST_PIXELS {
        return None;
    }

    let mut image = DynamicImage::from_decoder(decoder).ok()?;
    let longest = if is_long { MOST_PIECES * (LONGEST_SIDE - OVERLAP) } else { LONGEST_SIDE };
    if short > LONGEST_SIDE || long > longest {
        let (width, height) =
            if width > height { (longest, LONGEST_SIDE) } else { (LONGEST_SIDE, longest) };
        image = image.thumbnail(width, height);
    }
    image.apply_orientation(orientation);
    let pieces = cut(&image);
    let count = pieces.len();
    let attach = |(piece, number): (DynamicImage, usize)| {
        let mut part = file.clone();
        let (mime, bytes) = encode(piece, is_photo)?;
        (part.mime, part.data) = (mime.to_owned(), Some(bytes.into()));
        if count > 1 {
            part.name = format!("{} ({number}/{count})", file.name);
        }
        Some(part)
    };
    pieces.into_iter().zip(1..).map(attach).collect()
}

fn cut(image: &DynamicImage) -> Vec<DynamicImage> {
    let starts = |side: u32| {
        (0..side.saturating_sub(OVERLAP).max(1)).step_by((LONGEST_SIDE - OVERLAP) as usize)
    };
    let corners = starts(image.height()).flat_map(|y| starts(image.width()).map(move |x| (x, y)));
    corners.map(|(x, y)| image.crop_imm(x, y, LONGEST_SIDE, LONGEST_SIDE)).collect()
}

fn encode(image: DynamicImage, is_photo: bool) -> Option<(&'static str, Vec<u8>)> {
    let mut bytes = Vec::new();
    if is_photo {
        let encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
        image.into_rgb8().write_with_encoder(encoder).ok()?;
        Some(("image/jpeg", bytes))
    } else {
        image.into_rgba8().write_with_encoder(PngEncoder::new(&mut bytes)).ok()?;
        Some(("image/png", bytes))
    }
}
