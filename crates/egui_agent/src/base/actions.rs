//! The one table of actions behind the palette, menus, tooltips and key handling.

use egui::{Key, KeyboardShortcut, Modifiers};

const NONE: Modifiers = Modifiers::NONE;
const ALT: Modifiers = Modifiers::ALT;
const MOD: Modifiers = Modifiers::COMMAND;
const CTRL_CMD: Modifiers = Modifiers::MAC_CMD.plus(Modifiers::CTRL);
const MOD_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Browsers keep Mod+Shift+T for reopening a tab.
const THINKING_KEY: Key = if cfg!(target_arch = "wasm32") { Key::L } else { Key::T };

const fn keys(modifiers: Modifiers, key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(modifiers, key))
}

macro_rules! actions {
    ($($(#[$doc:meta])* $name:ident = $id:literal, $shortcut:expr;)*) => {
        /// Something that a user can do from the palette or with a shortcut.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Action {
            $($(#[$doc])* $name,)*
        }

        impl Action {
            /// Every action, in the order of the palette.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// The Fluent id of its label, which also names it in saved state.
            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$name => $id,)*
                }
            }

            pub(crate) fn default_shortcut(self, mac: bool) -> Option<KeyboardShortcut> {
                match self {
                    Self::SendOtherWay if mac => keys(MOD_SHIFT, Key::Enter),
                    // On a Mac, Alt and an arrow move by a word.
                    Self::Back if mac => keys(CTRL_CMD, Key::ArrowLeft),
                    Self::Forward if mac => keys(CTRL_CMD, Key::ArrowRight),
                    $(Self::$name => $shortcut,)*
                }
            }
        }
    };
}

actions! {
    /// New session.
    NewSession = "action-new-session", keys(MOD_SHIFT, Key::O);
    /// Search sessions.
    SearchSessions = "action-search-sessions", keys(MOD_SHIFT, Key::F);
    /// Back.
    Back = "action-back", keys(ALT, Key::ArrowLeft);
    /// Forward.
    Forward = "action-forward", keys(ALT, Key::ArrowRight);
    /// Previous session.
    PreviousSession = "action-previous-session", keys(ALT, Key::PageUp);
    /// Next session.
    NextSession = "action-next-session", keys(ALT, Key::PageDown);
    /// Next session needing attention.
    NextNeedingAttention = "action-next-needing-attention", keys(MOD_SHIFT, Key::Y);
    /// Rename session.
    RenameSession = "action-rename-session", keys(NONE, Key::F2);
    /// Delete session.
    DeleteSession = "action-delete-session", None;
    /// Archive or restore session.
    ArchiveSession = "action-archive-session", None;
    /// Pin or unpin session.
    PinSession = "action-pin-session", None;
    /// Choose worktree.
    PickWorktree = "action-pick-worktree", None;
    /// Stop session.
    StopSession = "action-stop-session", None;
    /// Compact session.
    CompactSession = "action-compact-session", None;
    /// Reload session.
    ReloadSession = "action-reload-session", None;
    /// Reload messages.
    ReloadMessages = "action-reload-messages", None;
    /// Undo last message.
    UndoLastMessage = "action-undo-last-message", None;
    /// Redo last message.
    RedoLastMessage = "action-redo-last-message", None;
    /// Revert to the prompt in view.
    RevertToPrompt = "action-revert-to-prompt", None;
    /// Fork session.
    ForkSession = "action-fork-session", None;
    /// Edit the prompt in view.
    EditPrompt = "action-edit-prompt", None;
    /// Quote or comment on the selection.
    QuoteSelection = "action-quote-selection", keys(MOD, Key::J);
    /// Send the running command to the background.
    SendToBackground = "action-send-to-background", None;
    /// Search messages.
    SearchMessages = "action-search-messages", keys(MOD, Key::F);
    /// Previous prompt.
    PreviousPrompt = "action-previous-prompt", keys(ALT, Key::ArrowUp);
    /// Next prompt.
    NextPrompt = "action-next-prompt", keys(ALT, Key::ArrowDown);
    /// Jump to first message.
    JumpToFirst = "action-jump-to-first", None;
    /// Jump to latest.
    JumpToLatest = "action-jump-to-latest", None;
    /// Copy session as Markdown.
    CopySession = "action-copy-session", None;
    /// Save session as Markdown.
    SaveSession = "action-save-session", None;
    /// Go to the prompt.
    FocusComposer = "action-focus-composer", keys(MOD, Key::I);
    /// Clear prompt.
    ClearPrompt = "action-clear-prompt", keys(MOD, Key::K);
    /// Attach file.
    AttachFile = "action-attach-file", None;
    /// Queue message or steer now.
    SendOtherWay = "action-send-other-way", keys(ALT, Key::Enter);
    /// Resume queue.
    ResumeQueue = "action-resume-queue", None;
    /// Side question.
    SideQuestion = "action-side-question", None;
    /// Choose agent.
    PickAgent = "action-pick-agent", keys(MOD_SHIFT, Key::A);
    /// Choose model.
    PickModel = "action-pick-model", keys(MOD_SHIFT, Key::M);
    /// Choose thinking.
    PickThinking = "action-pick-thinking", keys(MOD_SHIFT, THINKING_KEY);
    /// Connect a provider.
    ConnectProvider = "action-connect-provider", None;
    /// Go to the open request.
    FocusRequest = "action-focus-request", keys(MOD_SHIFT, Key::E);
    /// Command palette.
    CommandPalette = "action-command-palette", keys(MOD_SHIFT, Key::P);
    /// Show or hide sessions.
    ToggleSidebar = "action-toggle-sidebar", keys(MOD, Key::B);
    /// Show or hide changes.
    ToggleChanges = "action-toggle-changes", keys(MOD_SHIFT, Key::G);
    /// Settings.
    OpenSettings = "action-open-settings", keys(MOD, Key::Comma);
    /// Reconnect.
    Reconnect = "action-reconnect", None;
}
