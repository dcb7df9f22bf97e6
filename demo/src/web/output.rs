//! Passes on to the page what egui asks of its platform.

use egui::{Context, CursorIcon, IMEPurpose, KeyboardShortcut, OutputCommand, PlatformOutput};
use egui_agent::{Action, Client};

use super::page::{self, Shortcut, ToPage, Wishes};

/// `known` are the wishes that the page has.
pub fn send(ctx: &Context, output: &PlatformOutput, client: &Client, known: &mut Wishes) {
    for command in &output.commands {
        match command {
            OutputCommand::CopyText(text) => page::send(&ToPage::Copy(text)),
            OutputCommand::OpenUrl(link) => page::send(&ToPage::Open(&link.url)),
            OutputCommand::CopyImage(_) | OutputCommand::TextSelectionSettled(_) => {}
        }
    }
    if output.ime.is_some_and(|field| field.should_interrupt_composition) {
        page::send(&ToPage::EndComposition {});
    }
    let shortcuts = Action::ALL.iter().filter_map(|action| client.shortcut(*action));
    let wishes = Wishes {
        cursor: css_cursor(output.cursor_icon),
        caret: output.ime.map(|field| (field.cursor_rect.center() * ctx.zoom_factor()).into()),
        secret: output.ime.is_some_and(|field| field.purpose == IMEPurpose::Password),
        shortcuts: shortcuts.map(shortcut).collect(),
    };
    if wishes != *known {
        page::send(&ToPage::Wishes(&wishes));
        *known = wishes;
    }
}

fn shortcut(KeyboardShortcut { modifiers, logical_key }: KeyboardShortcut) -> Shortcut {
    Shortcut {
        names: [logical_key.name(), logical_key.symbol_or_name()],
        command: modifiers.command || modifiers.ctrl || modifiers.mac_cmd,
        alt: modifiers.alt,
        shift: modifiers.shift,
    }
}

/// For those that the panels show.
fn css_cursor(icon: CursorIcon) -> &'static str {
    match icon {
        CursorIcon::Text => "text",
        CursorIcon::PointingHand => "pointer",
        CursorIcon::Grab => "grab",
        CursorIcon::Grabbing => "grabbing",
        CursorIcon::ZoomIn => "zoom-in",
        CursorIcon::ResizeHorizontal | CursorIcon::ResizeEast | CursorIcon::ResizeWest => {
            "ew-resize"
        }
        _ => "default",
    }
}
