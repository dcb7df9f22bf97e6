demo-playground = Playground
demo-playground-label = Playground: replies are scripted. Try #markdown, #work, #permission or #question in a prompt.
demo-not-connected = Not connected to { $address }.
demo-no-directory = The server has no folder { $directory }. Enter the project’s path as the server sees it.
demo-folder-gone = The project’s folder { $directory } does not exist. It may have been moved or deleted.
demo-copy-refused = Nothing was copied, as the browser did not allow it. Try again, or open this page over HTTPS.
demo-dismiss = Dismiss

demo-connect-open = Connect…
demo-connect = Connect
demo-connecting = Connecting…
demo-connect-title = Connect to an agent
demo-connect-help = Run “opencode serve” in your project, and enter the address and password that it uses.
demo-connect-address = Server address
demo-connect-directory = Project folder on the server
demo-connect-directory-hint = The folder that the server runs in
demo-connect-password = Password
demo-connect-password-hint = Never saved
demo-connect-password-kept = Unchanged
demo-connect-service = Use local service
demo-connect-kind-server = OpenCode server
demo-connect-kind-agent = Agent on this machine
demo-connect-agent-help = Choose an installed agent, or enter the command of any that speaks the Agent Client Protocol.
demo-connect-no-agents = No known agent is installed. Enter the command of any that speaks the Agent Client Protocol.
demo-connect-agent = Agent or command
demo-connect-agent-directory = Project folder
demo-connect-start = Start agent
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
demo-state-clear-warning = This removes the drafts, unsent prompts and settings of all projects from this device. Sessions stay on their server, and another open window keeps its drafts.
demo-state-clear-working = An agent on this machine is working. Clearing ends its task.
demo-state-clear-journals = Also remove the agents’ sessions
demo-state-clear-journals-about = This app keeps the prompts, attachments and replies of agents on this machine. The agents keep their own copies, but some sessions cannot be opened here again.
demo-state-journals-in-use = { $count ->
    [one] One session was not removed, since it is
   *[other] { $count } sessions were not removed, since they are
} still in use, as in another window.
demo-state-kept-aside = Saved state was damaged or comes from a newer version. It was kept as { $place }.
demo-state-unreadable = Some saved state could not be read, and is left alone ({ $detail }).
demo-state-newer = Some saved state comes from a newer version, and is left alone.
demo-state-not-saved = Drafts and settings could not be saved ({ $detail }). They are saved as soon as that works again.
demo-state-not-cleared = Saved state could not be cleared ({ $detail }).
demo-close-title = Close the window?
demo-close-working = The agent is working in { $name }. Closing now ends its task.
demo-close-unsaved = Closing now loses drafts that could not be saved.
demo-close-anyway = Close anyway
demo-no-save-dialog = No file dialog can be opened. Install xdg-desktop-portal or zenity, or copy the session instead.
demo-action-theme-system = Theme: System
demo-action-theme-light = Theme: Light
demo-action-theme-dark = Theme: Dark
demo-action-language-system = Language: System
demo-action-language-english = Language: English
demo-action-language-german = Language: Deutsch
demo-action-connect = Connect to a server…
demo-notify = Notifications
demo-notify-on = Tell me when the agent is done or needs me
demo-notify-allow = Allow them in this browser
demo-notify-blocked = This browser blocks notifications for the page. The tab’s title still counts what waits.
demo-notify-impossible = This browser cannot show notifications for the page. The tab’s title still counts what waits.
demo-notify-finished = The agent has finished a task.
demo-notify-failed = A task has failed.
demo-notify-input = The agent is waiting for your answer.
demo-help = Help
demo-help-text =
    ### Writing

    - Type anywhere, and send with Enter. Up brings back an earlier prompt.
    - `@` mentions a file, `/` lists the commands, and `!` starts a shell command.
    - Drop or paste a file to attach it.

    ### While the agent works

    - What you send now joins the running task or waits in the queue, where you can edit it.
    - Escape, pressed twice, stops the agent.
    - You can go to another session meanwhile. The window tells you when this one needs you.

    ### Afterwards

    - The button at the end of a turn shows the files that it changed.
    - Select lines there to comment on them. The comments go with your next prompt.
    - A path in a reply opens the file.
    - `/undo` takes the last prompt back, and asks before it restores any file.

    Some agents cannot do all of this. The command palette lists what you can do now.

    ### Keys
demo-action-projects = Switch or add a project…
demo-projects = Projects
demo-projects-with = Projects, in the others: { $activity }
demo-projects-waiting = { $count } waiting for you
demo-projects-working = { $count } working
demo-projects-none = No project has been opened yet.
demo-projects-service = OpenCode on this machine
demo-projects-recent = Recent folders
demo-projects-add = Add a project
demo-projects-browse = Choose a folder…
demo-projects-connect = Another server or agent…
demo-projects-up = Up one folder
demo-projects-open = Open this folder
demo-projects-remove = Remove { $name } from the list
demo-projects-remove-working = Its agent is working. Removing the project ends its task.
demo-projects-remove-anyway = Remove anyway
demo-projects-closed = Not open
demo-projects-gone = Folder is gone
demo-service-installed = OpenCode is installed, but its service is not running.
demo-service-start = Start OpenCode
demo-service-starting = Starting OpenCode…
demo-service-failed = OpenCode’s service did not start ({ $detail }).
demo-service-missing = To work with a real agent, get OpenCode from opencode.ai, or with “npm install -g @opencode/cli”.
demo-service-outdated = Your OpenCode is version 1. Get version 2 from opencode.ai, or with “npm install -g @opencode/cli”.
demo-service-look = Look again
