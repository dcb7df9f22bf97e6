//! Decodes images with the `image` crate.

use std::{io::Cursor, sync::Arc};

use egui::{ColorImage, Vec2, vec2};
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use super::{Decoded, Problem, checked_size};

impl From<ImageError> for Problem {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(_) => Self::Format,
            ImageError::Limits(_) => Self::TooLarge,
            _ => Self::Damaged,
        }
    }
}

/// Reads only the header.
fn open(bytes: &[u8]) -> Result<impl ImageDecoder, Problem> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    let decoder = reader.map_err(|_| Problem::Damaged)?.into_decoder()?;
    let (width, height) = decoder.dimensions();
    checked_size(width.into(), height.into()).map(|_| decoder)
}

/// The size once a photo is turned upright.
pub(super) fn measure(bytes: &[u8]) -> Result<Vec2, Problem> {
    use image::metadata::Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let mut decoder = open(bytes)?;
    let (width, height) = decoder.dimensions();
    let size = vec2(width as f32, height as f32);
    let turned =
        matches!(decoder.orientation(), Ok(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH));
    Ok(if turned { size.yx() } else { size })
}

/// Calls `done`, from another thread, with the image scaled to at most `side` pixels.
pub(super) fn start(bytes: Arc<[u8]>, side: u32, done: impl FnOnce(Decoded) + Send + 'static) {
    std::thread::spawn(move || done(decode(&bytes, side)));
}

fn decode(bytes: &[u8], side: u32) -> Decoded {
    let mut decoder = open(bytes)?;
    let orientation = decoder.orientation();
    let mut image = DynamicImage::from_decoder(decoder)?;
    if image.width().max(image.height()) > side {
        image = image.thumbnail(side, side);
    }
    if let Ok(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    let size = [image.width() as usize, image.height() as usize];
    Ok(ColorImage::from_rgba_unmultiplied(size, &image.into_rgba8()))
}

#[cfg(test)]
mod tests {
    use image::ImageFormat;

    use super::*;

    fn encoded(format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        DynamicImage::new_rgb8(40, 20).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn every_format_is_decoded_to_fit_a_texture() {
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
            assert_eq!(measure(&encoded(format)), Ok(vec2(40.0, 20.0)));
            assert_eq!(decode(&encoded(format), 10).map(|image| image.size), Ok([10, 5]));
        }
    }

    #[test]
    fn the_header_alone_refuses_more_than_64_megapixels() {
        let gif = |width: u16, height: u16| {
            let mut bytes = encoded(ImageFormat::Gif);
            bytes[6..10].copy_from_slice(&[width.to_le_bytes(), height.to_le_bytes()].concat());
            bytes
        };
        assert_eq!(measure(&gif(8000, 8000)), Ok(Vec2::splat(8000.0)));
        assert_eq!(measure(&gif(8000, 8001)), Err(Problem::TooLarge));
    }

    #[test]
    fn damaged_and_unknown_files_are_told_apart() {
        let png = encoded(ImageFormat::Png);
        assert_eq!(decode(&png[..png.len() - 30], 10).err(), Some(Problem::Damaged));
        assert_eq!(measure(b"<svg/>"), Err(Problem::Format));
    }
}
