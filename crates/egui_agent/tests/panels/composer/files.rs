use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use egui::{Color32, ColorImage};

use super::*;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        assert!(!self.0.exists(), "this would read a file of any size");
        Err("it is gone".into())
    }
}

fn drop_files(user: &mut User, folder: &Path, names: &[&str]) {
    for name in names {
        user.rig.input_mut().dropped_files.push(Arc::new(Dropped(folder.join(name))));
    }
    user.rig.step();
}

fn finish_reading(user: &mut User) {
    user.settle();
    while user.shows("Reading files") {
        user.rig.step();
    }
    user.settle();
}

#[test]
fn dropped_files_are_sent_byte_for_byte_and_never_as_paths() {
    let folder = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8]); 4] = [
        ("Grüße aus Köln.TXT", b"Gr\xfc\xdfe\r\n"),
        ("utf16.txt", b"\xff\xfeh\0i\0"),
        ("Makefile", b"\xef\xbb\xbfall:\r"),
        ("empty", b""),
    ];
    files.iter().for_each(|(name, data)| fs::write(folder.path().join(name), data).unwrap());
    let mut user = User::new(Some("a"));
    drop_files(&mut user, folder.path(), &files.map(|(name, _)| name));
    // Sending waits for the files.
    user.send("look");
    finish_reading(&mut user);
    let prompt = user.last_prompt();
    let sent = prompt.files.iter().map(|file| (file.name.as_str(), file.data.as_deref().unwrap()));
    assert_eq!(sent.collect::<Vec<_>>(), files);
    assert!(prompt.files.iter().all(|file| file.path.is_none()));
}

#[test]
fn each_refused_file_is_named_and_the_rest_attach() {
    let folder = tempfile::tempdir().unwrap();
    fs::File::create(folder.path().join("film.mkv")).unwrap().set_len(2 << 30).unwrap();
    fs::create_dir(folder.path().join("photos")).unwrap();
    fs::write(folder.path().join("fine.txt"), "fine").unwrap();
    let mut user = User::new(Some("a"));
    drop_files(&mut user, folder.path(), &["film.mkv", "photos", "gone.txt", "fine.txt"]);
    finish_reading(&mut user);
    assert!(user.shows("film.mkv was not attached: it is larger than 5 MiB"));
    assert!(user.shows("photos was not attached: it is a folder"));
    assert!(user.shows("gone.txt was not attached: it could not be read"));
    user.click("Remove fine.txt");
    assert!(!user.shows("fine.txt"));
}

#[test]
fn a_pasted_screenshot_attaches_as_a_png() {
    let mut user = User::new(Some("a"));
    user.frame([Event::PasteImage(Arc::new(ColorImage::filled([3, 2], Color32::RED)))]);
    finish_reading(&mut user);
    user.key(Key::Enter);
    let file = user.last_prompt().files.remove(0);
    let image = image::load_from_memory(&file.data.unwrap()).unwrap().into_rgba8();
    assert_eq!((file.mime.as_str(), image.dimensions()), ("image/png", (3, 2)));
    assert_eq!(image.get_pixel(2, 1).0, [255, 0, 0, 255]);
}

#[test]
fn a_kind_that_the_model_cannot_read_is_pointed_out() {
    let mut user = User::new(Some("a"));
    let app = user.rig.state_mut();
    app.view.attach_to_draft(&mut app.client, "paper.pdf", &b"%PDF-1.7"[..]).unwrap();
    user.settle();
    assert!(user.shows("Scripted Basic cannot read paper.pdf"));
}

#[test]
fn a_host_can_take_the_place_of_the_file_dialog() {
    struct Chooser(Rc<RefCell<u32>>);

    impl egui_agent::Host for Chooser {
        fn choose_files(&mut self) -> bool {
            *self.0.borrow_mut() += 1;
            true
        }
    }

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("chosen.txt"), "chosen").unwrap();
    let asked = Rc::default();
    let mut user = User::new(Some("a"));
    user.rig.state_mut().client.set_host(Chooser(Rc::clone(&asked)));
    support::perform(&mut user.rig, egui_agent::Action::AttachFile);
    drop_files(&mut user, folder.path(), &["chosen.txt"]);
    finish_reading(&mut user);
    assert_eq!(*asked.borrow(), 1);
    assert!(user.shows("Remove chosen.txt"));
}

#[test]
fn what_is_typed_while_a_send_waits_for_its_file_starts_the_next_prompt() {
    #[derive(Debug)]
    struct Slow(Arc<std::sync::Barrier>);

    impl egui::DroppedFile for Slow {
        fn path(&self) -> &Path {
            Path::new("slow.txt")
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            self.0.wait();
            Ok(b"slow".to_vec())
        }
    }

    let (mut user, gate) = (User::new(Some("a")), Arc::new(std::sync::Barrier::new(2)));
    user.rig.input_mut().dropped_files.push(Arc::new(Slow(gate.clone())));
    user.send("look");
    user.write("next");
    gate.wait();
    finish_reading(&mut user);
    assert_eq!((user.sent(), user.draft()), (vec!["look".to_owned()], "next".to_owned()));
}

#[test]
fn a_file_can_be_chosen_while_the_client_connects() {
    let mut rig = support::panel(faulty(Fault::Hold, |it| *it == Request::Connect));
    assert!(rig.state().client.state().connection().server().is_none());
    rig.get_by_label("More actions").click();
    rig.run_steps(3);
    assert!(!rig.get_by_label_contains("Attach file").accesskit_node().is_disabled());
}
