//! A frame as the 32-bit words in which it travels from the page to the painter.

use bytemuck::{Pod, cast_slice};
use eframe::egui::epaint::{ImageData, ImageDelta, Primitive};
use eframe::egui::{
    ClippedPrimitive, Color32, ColorImage, Mesh, TextureFilter, TextureId, TextureOptions,
    TexturesDelta,
};

/// Stands for the position of a texture that is set whole.
const WHOLE: [u32; 2] = [u32::MAX; 2];

pub struct Frame {
    pub pixels: [u32; 2],
    pub pixels_per_point: f32,
    pub background: Color32,
    pub textures: TexturesDelta,
    pub primitives: Vec<ClippedPrimitive>,
}

impl Frame {
    /// It holds what the demo draws: meshes, with textures of egui's own that do not repeat.
    pub fn into_words(mut self) -> Vec<u32> {
        let mut words = Writer::default();
        words.one(self.pixels).one(self.pixels_per_point).one(self.background);
        words.one(self.textures.set.values().map(|deltas| deltas.len() as u32).sum::<u32>());
        for (id, deltas) in self.textures.set.drain() {
            deltas.iter().for_each(|delta| words.texture(id, delta));
        }
        words.list(&self.textures.free.drain().map(number).collect::<Vec<_>>());
        for ClippedPrimitive { clip_rect, primitive } in &self.primitives {
            if let Primitive::Mesh(mesh) = primitive {
                words.one(*clip_rect).one(number(mesh.texture_id));
                words.list(&mesh.indices).list(&mesh.vertices);
            }
        }
        words.0
    }

    pub fn from_words(words: &[u32]) -> Option<Self> {
        let mut words = Reader(words);
        let mut frame = Self {
            pixels: words.one()?,
            pixels_per_point: words.one()?,
            background: words.one()?,
            textures: TexturesDelta::default(),
            primitives: Vec::new(),
        };
        for _ in 0..words.one::<u32>()? {
            frame.textures.push(words.id()?, words.texture()?);
        }
        frame.textures.free.extend(words.list::<u32>()?.into_iter().map(texture_id));
        while let Some(clip_rect) = words.one() {
            let mesh =
                Mesh { texture_id: words.id()?, indices: words.list()?, vertices: words.list()? };
            frame.primitives.push(ClippedPrimitive { clip_rect, primitive: Primitive::Mesh(mesh) });
        }
        Some(frame)
    }
}

fn number(id: TextureId) -> u32 {
    let (TextureId::Managed(number) | TextureId::User(number)) = id;
    number as u32
}

fn texture_id(number: u32) -> TextureId {
    TextureId::Managed(number.into())
}

#[derive(Default)]
struct Writer(Vec<u32>);

impl Writer {
    fn one(&mut self, value: impl Pod) -> &mut Self {
        self.0.extend_from_slice(cast_slice(&[value]));
        self
    }

    fn list(&mut self, values: &[impl Pod]) -> &mut Self {
        self.one(values.len() as u32).0.extend_from_slice(cast_slice(values));
        self
    }

    fn texture(&mut self, id: TextureId, delta: &ImageDelta) {
        let ImageData::Color(image) = &delta.image;
        let pair = |pair: [usize; 2]| pair.map(|value| value as u32);
        let TextureOptions { magnification, minification, mipmap_mode, .. } = delta.options;
        let filters = [Some(magnification), Some(minification), mipmap_mode];
        self.one(number(id)).one(delta.pos.map_or(WHOLE, pair));
        self.one(filters.map(|filter| filter.map_or(u32::MAX, |filter| filter as u32)));
        self.one(pair(image.size)).list(&image.pixels);
    }
}

struct Reader<'a>(&'a [u32]);

impl<'a> Reader<'a> {
    fn take<T: Pod>(&mut self, count: usize) -> Option<&'a [T]> {
        self.0.split_off(..count * size_of::<T>() / size_of::<u32>()).map(cast_slice)
    }

    fn one<T: Pod>(&mut self) -> Option<T> {
        self.take(1)?.first().copied()
    }

    fn list<T: Pod>(&mut self) -> Option<Vec<T>> {
        let count = self.one::<u32>()?;
        self.take(count as usize).map(<[T]>::to_vec)
    }

    fn id(&mut self) -> Option<TextureId> {
        self.one().map(texture_id)
    }

    fn filter(&mut self) -> Option<TextureFilter> {
        let word = self.one::<u32>()?;
        [TextureFilter::Nearest, TextureFilter::Linear].into_iter().find(|it| *it as u32 == word)
    }

    fn texture(&mut self) -> Option<ImageDelta> {
        let pair = |pair: [u32; 2]| pair.map(|value| value as usize);
        let pos = Some(self.one()?).filter(|pos| *pos != WHOLE).map(pair);
        let options = TextureOptions {
            magnification: self.filter()?,
            minification: self.filter()?,
            mipmap_mode: self.filter(),
            ..TextureOptions::default()
        };
        let image = ColorImage::new(pair(self.one()?), self.list()?).into();
        Some(ImageDelta { image, options, pos })
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::{Rect, pos2};

    use super::*;

    #[test]
    fn a_frame_arrives_as_it_was_sent() {
        let image = |size| ColorImage::filled(size, Color32::from_rgb(1, 2, 3));
        let mipmaps = TextureOptions::LINEAR.with_mipmap_mode(Some(TextureFilter::Nearest));
        let mut textures = TexturesDelta::default();
        textures.push(texture_id(0), ImageDelta::full(image([4, 2]), mipmaps));
        let patch = ImageDelta::partial([1, 0], image([1, 2]), TextureOptions::NEAREST);
        textures.push(texture_id(0), patch);
        textures.free(texture_id(7));
        let clip_rect = Rect::from_min_max(pos2(1.0, 2.0), pos2(30.0, 40.0));
        let mut mesh = Mesh::with_texture(texture_id(3));
        mesh.add_rect_with_uv(clip_rect.shrink(1.0), clip_rect / 50.0, Color32::GOLD);
        let primitive = ClippedPrimitive { clip_rect, primitive: Primitive::Mesh(mesh.clone()) };
        let sent = Frame {
            pixels: [640, 480],
            pixels_per_point: 1.5,
            background: Color32::BROWN,
            textures: textures.clone(),
            primitives: vec![primitive; 2],
        };

        let mut got = Frame::from_words(&sent.into_words()).unwrap();
        let same_textures = got.textures == textures;
        got.textures.clear();
        textures.clear();
        assert!(same_textures);
        assert_eq!((got.pixels, got.pixels_per_point), ([640, 480], 1.5));
        assert_eq!((got.background, got.primitives.len()), (Color32::BROWN, 2));
        assert_eq!(got.primitives[1].clip_rect, clip_rect);
        assert!(matches!(&got.primitives[1].primitive, Primitive::Mesh(it) if *it == mesh));
    }
}
