//! A program that holds text on the X11 clipboard, and hands it over in slow pieces.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ConnectionExt as _, EventMask, PropMode, Property,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

const PIECE: usize = 50_000;
const PAUSE: Duration = Duration::from_millis(200);

/// Offers the text until the display closes.
pub fn offer(display: &str, text: Vec<u8>) -> Result<()> {
    let (x, screen) = x11rb::connect(Some(display))?;
    let atom = |name: &str| anyhow::Ok(x.intern_atom(false, name.as_bytes())?.reply()?.atom);
    let (clipboard, utf8, incremental) = (atom("CLIPBOARD")?, atom("UTF8_STRING")?, atom("INCR")?);
    let (owner, root) = (x.generate_id()?, x.setup().roots[screen].root);
    x.create_window(
        0,
        owner,
        root,
        0,
        0,
        1,
        1,
        0,
        WindowClass::INPUT_ONLY,
        0,
        &Default::default(),
    )?;
    x.set_selection_owner(owner, clipboard, CURRENT_TIME)?.check()?;

    thread::spawn(move || -> Result<()> {
        let mut pieces = Vec::new().into_iter();
        loop {
            match x.wait_for_event()? {
                Event::SelectionRequest(request) => {
                    let (requestor, is_text) = (request.requestor, request.target == utf8);
                    let property = if is_text { request.property } else { NONE };
                    pieces = Vec::new().into_iter();
                    if is_text {
                        let watch =
                            ChangeWindowAttributesAux::new().event_mask(EventMask::PROPERTY_CHANGE);
                        x.change_window_attributes(requestor, &watch)?;
                        let size = [text.len().try_into()?];
                        x.change_property32(
                            PropMode::REPLACE,
                            requestor,
                            property,
                            incremental,
                            &size,
                        )?;
                        // An empty piece ends the transfer.
                        pieces =
                            text.chunks(PIECE).chain([&[][..]]).collect::<Vec<_>>().into_iter();
                    }
                    let answer = SelectionNotifyEvent {
                        response_type: SELECTION_NOTIFY_EVENT,
                        sequence: 0,
                        time: request.time,
                        requestor,
                        selection: request.selection,
                        target: request.target,
                        property,
                    };
                    x.send_event(false, requestor, EventMask::NO_EVENT, answer)?;
                }
                Event::PropertyNotify(taken) if taken.state == Property::DELETE => {
                    if let Some(piece) = pieces.next() {
                        thread::sleep(PAUSE);
                        x.change_property8(
                            PropMode::REPLACE,
                            taken.window,
                            taken.atom,
                            utf8,
                            piece,
                        )?;
                    }
                }
                _ => {}
            }
            x.flush()?;
        }
    });
    Ok(())
}
