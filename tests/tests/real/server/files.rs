//! Finding and reading the project's files.

use std::fs;

use egui_agent::{
    backend::{ErrorKind, MAX_READ_BYTES, Reply, Request},
    state::Load,
};

use super::{
    client::{Client, tool},
    own_project, sandbox,
};

fn read(client: &mut Client, path: &str) -> Option<Result<Vec<u8>, ErrorKind>> {
    let file = client
        .wait_for(|it| Some(it.files().find(None, path)).filter(|it| *it != Err(Load::Loading)))
        .ok()?;
    Some(
        client
            .wait_for(|it| it.files().content(&file).cloned())
            .map(|it| it.to_vec())
            .map_err(|it| it.kind),
    )
}

#[test]
fn only_files_of_the_project_are_found_and_read() {
    let sandbox = sandbox();
    let project = own_project(&sandbox, "files");
    fs::create_dir(format!("{project}/a b")).unwrap();
    fs::write(format!("{project}/a b/größe #1?.txt"), "odd").unwrap();
    fs::File::create(format!("{project}/large"))
        .unwrap()
        .set_len(MAX_READ_BYTES as u64 + 1)
        .unwrap();
    let outside = format!("{}/README.md", sandbox.directory());
    #[cfg(unix)]
    for (target, name) in
        [(&*outside, "link.png"), ("a b/größe #1?.txt", "link.txt"), ("a b", "linked")]
    {
        std::os::unix::fs::symlink(target, format!("{project}/{name}")).unwrap();
    }
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &project);

    for path in ["a b/größe #1?.txt", &format!("{project}/a b/größe #1?.txt")] {
        assert_eq!(read(client, path), Some(Ok(b"odd".to_vec())));
    }
    // The server's listing leaves symbolic links out.
    #[cfg(unix)]
    for path in ["link.txt", "linked/größe #1?.txt"] {
        assert_eq!(read(client, path), Some(Ok(b"odd".to_vec())), "{path}");
    }
    assert_eq!(read(client, "large"), Some(Err(ErrorKind::TooLarge)));
    for path in [&outside, "../project/README.md", "a b", "made.txt", "link.png"] {
        assert!(read(client, path).is_none_or(|it| it == Err(ErrorKind::NotFound)), "{path}");
    }
    client.converse(&tool("shell", serde_json::json!({ "command": "echo new > made.txt" })));
    client.until(|it| it.files().find(None, "made.txt").is_ok());

    // The folder browser goes outside, where the project's own folder has no name of its own.
    let above = project.trim_end_matches("files").to_owned();
    let Ok(Reply::Paths(names)) = client.request(Request::list_folder(above)) else { panic!() };
    assert!(["files/", "project/"].iter().all(|it| names.contains(&(*it).into())), "{names:?}");
    let Ok(Reply::Paths(recent)) = client.request(Request::Projects) else { panic!() };
    assert!(recent.contains(&project), "{recent:?}");
}
