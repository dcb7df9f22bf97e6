//! Files as people have them reach the model, or the user learns why not.

use std::{fs, io::Cursor, path::Path};

use base64::prelude::{BASE64_STANDARD, Engine};
use egui_agent_state::{
    Outgoing, Payload, SendStatus,
    backend::ErrorKind,
    drafts::{Mentions, SideAnswer, SideQuestion, Submitted},
    model::{Attachment, Delivery, Prompt, SessionId},
};
use image::{DynamicImage, GenericImageView as _, ImageEncoder as _, ImageFormat, RgbImage};

use super::{client::Client, model_saw, own_project, sandbox, stored};

const TEXTS: [(&str, &[u8], &str); 7] = [
    ("prices.csv", b"Name;Preis\r\nK\xe4se f\xfcr Z\xfcrich;3,50 \x80\r\n", "Käse für Zürich;3,50 €"),
    ("main.c", b"// caf\xe9 au lait\nint main(void) { return 0; }\n", "café au lait"),
    (
        "gbk.txt",
        b"\xd5\xe2\xca\xc7\xd2\xbb\xb8\xf6\xd6\xd0\xce\xc4\xb5\xc4\xb2\xe2\xca\xd4\xce\xc4\xbc\xfe",
        "这是一个中文的测试文件",
    ),
    (
        "shift-jis.txt",
        b"\x82\xb1\x82\xea\x82\xcd\x93\xfa\x96\x7b\x8c\xea\x82\xcc\x83\x65\x83\x58\x83\x67\x82\xc5\x82\xb7",
        "これは日本語のテストです",
    ),
    ("utf-16.txt", b"\xff\xfew\0i\0d\0e\0 \0\xe4\0", "wide ä"),
    ("utf-8.txt", "plain Grüße".as_bytes(), "plain Grüße"),
    ("bmi.csv", b"BMI,age\n22,40\n", "BMI,age"),
];

fn device_file(name: &str, bytes: &[u8]) -> Attachment {
    let mut file = Attachment::new(name);
    file.data = Some(bytes.into());
    file
}

fn mention(folder: &str, name: &str) -> Attachment {
    let mut file = Attachment::new(name);
    file.path = Some(format!("{folder}/{name}"));
    file
}

fn with_files(text: &str, files: impl IntoIterator<Item = Attachment>) -> Payload {
    let mut prompt = Prompt::new(text);
    prompt.files.extend(files);
    Payload::Prompt(prompt)
}

#[test]
fn text_of_any_encoding_reaches_the_model_attached_or_mentioned() {
    let sandbox = sandbox();
    let folder = own_project(&sandbox, "encodings");
    TEXTS
        .iter()
        .for_each(|(name, bytes, _)| fs::write(Path::new(&folder).join(name), bytes).unwrap());
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &folder);
    let attached = TEXTS.map(|(name, bytes, _)| device_file(name, bytes));
    let mentioned = TEXTS.map(|(name, ..)| mention(&folder, name));
    for (marker, files) in [("encodings-attached", attached), ("encodings-mentioned", mentioned)] {
        let session = client.begin(with_files(marker, files));
        client.finish(&session, 1);
        let seen = &model_saw(&sandbox, marker)[0];
        for (name, _, text) in TEXTS {
            assert!(seen.contains(text), "{marker}: {name}");
        }
    }
}

#[test]
fn a_mention_that_cannot_reach_the_model_is_refused_by_name() {
    let sandbox = sandbox();
    let folder = own_project(&sandbox, "bad-mentions");
    fs::write(Path::new(&folder).join("a.out"), b"\x7fELF\0\0").unwrap();
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &folder);
    let session = client.converse("hi");
    for (name, kind) in
        [("a.out", ErrorKind::UnreadableFile), ("gelöscht.rs", ErrorKind::MissingFile)]
    {
        let outgoing = Outgoing::new(with_files("look", [mention(&folder, name)]), Delivery::Steer);
        let (_, send) = client.send(Some(&session), outgoing);
        let error = client.wait_for(|it| match it.sending(send).expect("it stays").status() {
            SendStatus::Failed(error) => Some(error.clone()),
            _ => None,
        });
        assert_eq!((error.kind, &*error.detail), (kind, name));
    }
}

/// Types `text`, lets its `@` words find their files, and presses Enter.
fn submit(client: &mut Client, session: &SessionId, text: &str) -> Submitted {
    client.draft_mut(Some(session)).type_over(0..0, text);
    let mut mentions = Mentions::default();
    client.until(|it| {
        mentions.update(it, Some(session), None);
        !mentions.is_searching()
    });
    client.composer_mut().submit(Some(session), false)
}

#[test]
fn a_command_and_a_side_question_carry_the_files_that_they_mention() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("hi");
    let asked = submit(&mut client, &session, "/btw aside-mention @src/util.rs?");
    let Submitted::SideQuestion(question, files) = asked else { panic!("{asked:?}") };
    let mut aside = SideQuestion::open(&mut client, session.clone(), question, files);
    client.until(|it| {
        aside.update(it);
        matches!(aside.answer(), SideAnswer::Text(_))
    });
    submit(&mut client, &session, "/greet command-mention @src/util.rs");
    client.finish(&session, 2);
    for marker in ["aside-mention", "command-mention"] {
        assert!(model_saw(&sandbox, marker)[0].contains("pub fn add"), "{marker}");
    }
}

fn arrived_images(name: &str, bytes: &[u8]) -> Vec<DynamicImage> {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.begin(with_files("picture", [device_file(name, bytes)]));
    client.finish(&session, 1);
    let files = stored(&sandbox, &session, "user")[0]["files"].as_array().unwrap().clone();
    let bytes = files.iter().map(|file| BASE64_STANDARD.decode(file["data"].as_str().unwrap()));
    bytes.map(|bytes| image::load_from_memory(&bytes.unwrap()).unwrap()).collect()
}

#[test]
fn a_photo_arrives_upright() {
    // Orientation 6: the left edge of what is stored is the top.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let photo = RgbImage::from_fn(2400, 1000, |x, _| [if x < 600 { 255 } else { 0 }; 3].into());
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    photo.write_with_encoder(encoder).unwrap();
    let [arrived] = &arrived_images("photo.jpg", &bytes)[..] else { panic!("one image") };
    assert_eq!(arrived.dimensions(), (833, 2000));
    assert!(arrived.get_pixel(400, 100)[0] > 200 && arrived.get_pixel(400, 1900)[0] < 50);
}

#[test]
fn a_long_screenshot_arrives_in_pieces_at_its_own_width() {
    let mut bytes = Cursor::new(Vec::new());
    let screenshot = RgbImage::from_fn(300, 5000, |_, y| [(y / 20) as u8; 3].into());
    screenshot.write_to(&mut bytes, ImageFormat::Png).unwrap();
    let pieces = arrived_images("page.png", bytes.get_ref());
    let sizes: Vec<_> = pieces.iter().map(DynamicImage::dimensions).collect();
    assert_eq!(sizes, [(300, 2000), (300, 2000), (300, 1160)]);
    assert_eq!(pieces[2].get_pixel(0, 1159)[0], 249);
}
