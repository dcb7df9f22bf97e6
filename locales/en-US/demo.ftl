demo-playground = Playground
demo-playground-label = Playground: replies are scripted. Try #markdown, #work, #permission or #question in a prompt.
demo-not-connected = Not connected to { $address }.
demo-dismiss = Dismiss

demo-connect-open = Connect…
demo-connect = Connect
demo-connect-title = Connect to OpenCode
demo-connect-help = Run “opencode serve” in your project, and enter the address and password that it uses.
demo-connect-address = Server address
demo-connect-directory = Project folder on the server
demo-connect-directory-hint = The folder that the server runs in
demo-connect-password = Password
demo-connect-password-hint = Never saved
demo-connect-password-kept = Unchanged
demo-connect-service = Use local service
demo-connect-playground = Open playground

demo-settings = Settings
demo-language = Language
demo-language-system = System language
demo-theme = Theme
demo-theme-system = System theme
demo-theme-light = Light
demo-theme-dark = Dark
demo-text-size = Text size
demo-percent = { $percent }%
demo-connection = Connection
demo-connection-change = Change connection…

demo-state = Saved state
demo-state-clear = Clear saved state
demo-state-clear-confirm = Clear now
demo-state-clear-warning = This removes the drafts, unsent prompts and settings of all projects from this device. Sessions stay on their server.
demo-state-kept-aside = Saved state was damaged or comes from a newer version. It was kept as { $place }.
demo-state-unreadable = Saved state could not be read, so it is left alone and changes will not be saved ({ $detail }).
demo-state-not-saved = Drafts and settings could not be saved, perhaps for lack of space ({ $detail }). Send or remove large attachments.
demo-state-not-cleared = Saved state could not be cleared ({ $detail }).
