composer-prompt = Prompt
composer-hint = Ask anything, @ to mention, / for commands
composer-hint-steer = Steer the running task
composer-hint-queue = Queue a follow-up
composer-hint-sending = Sending…
composer-hint-drop = Drop files to attach them
composer-hint-shell = Enter a command
composer-send = Send
composer-send-queued = Send to queue
composer-stop-tip = Stop session (Escape twice)
composer-escape-again = Escape again to stop
composer-more-actions = More actions
composer-queue-message = Queue message

composer-shell-command = Shell command
composer-shell-mode = Shell mode: the command runs on the server's host.
composer-enter-shell = Shell mode
composer-leave-shell = Leave shell mode
composer-shell-reverted = The command was not run, since it would be hidden with the reverted messages. Redo them or send a prompt first.
composer-run = Run command

composer-searching = Searching…
composer-no-match = No file, agent or skill matches.
composer-kind-agent = Agent
composer-kind-skill = Skill
composer-project-unknown = The server has not listed the project's commands and files yet, so nothing was sent. Send again once it is connected.

composer-remove-chip = Remove { $name }
composer-attachments =
    { $count ->
        [one] 1 attachment
       *[other] { $count } attachments
    }
composer-paste-token = Pasted #{ $number }
composer-paste-chip =
    { $lines ->
        [one] { $name } · 1 line
       *[other] { $name } · { $lines } lines
    }
composer-paste-expand = { $size }. Click to expand it into the text.
composer-paste-stays = { $size }. Too long to edit here; it is sent whole.
composer-paste-too-large = The text is larger than 20 MiB and was not pasted.
composer-pasted-image = Pasted image
composer-reading-files = Reading files…
composer-file-too-large = { $name } was not attached: it is larger than 5 MiB.
composer-files-too-many = { $name } was not attached: a prompt takes 10 files at most.
composer-files-too-large = { $name } was not attached: the files would be larger than 20 MiB together.
composer-not-a-file = { $name } was not attached: it is a folder or another thing that is not a file.
composer-file-unreadable = { $name } was not attached: it could not be read. { $reason }
composer-nothing-pasted = Nothing was pasted: the clipboard is empty, or the program that holds it answered too slowly. Try again, or attach the text as a file.
composer-no-dialog = No file dialog could be opened. Drop or paste the file instead, or install xdg-desktop-portal or zenity.
composer-dialogs-off = This app has no file dialog. Drop the file here instead.
composer-images-off = The image was not attached: this app cannot paste images. Attach it as a file instead.
composer-model-cannot-read = { $model } cannot read { $name }.

composer-editing = Editing a waiting prompt.
composer-editing-moves = Editing a waiting prompt. Sending moves it to the end of the queue.
composer-edit-too-late = This prompt has been processed or removed and can no longer be edited. Your changes were not sent.
composer-keep-edit = Keep as new prompt
composer-cancel-editing = Cancel editing
composer-replace = Replace prompt

composer-send-failed = Send failed
composer-unconfirmed = Could not confirm
composer-unconfirmed-prompt = The prompt may still arrive; this notice goes if it does. Retrying adds no second copy, but runs it again if it was removed or undone elsewhere in the meantime.
composer-may-run-twice = The command may have reached the server. If you retry, it may run twice.
composer-too-late = Too late to edit
composer-too-late-advice = The prompt had been processed already. Your changes were not sent.
composer-set-aside = Prompt set aside
composer-other-window = Written in another window
composer-incomplete = An attachment could not be saved. Add it again.
composer-empty-token = { $token } has no pasted text behind it. Paste the text again, or send once more to send it as it stands.
composer-unknown-file = The server has not said whether @{ $path } is a file, so nothing was sent. Send once more to ask again, and to send the text without the file if that fails too.
composer-unavailable = { $command } is not available here, so nothing was sent. Send once more to send the text as a prompt.
composer-no-shell = Shell commands cannot run here, so nothing was sent. Send once more to send the text as a prompt.
composer-not-in-shell-mode = Nothing was run or sent. For a shell command, type ! into the empty field first. Send once more to send the text as a prompt.
composer-session-vanished = The session was deleted elsewhere, or does not exist. What you write now starts a new one.
composer-restored = Your input is back in the prompt.
composer-restore = Put in prompt
composer-discard = Discard
composer-copy-text = Copy text
composer-copy-details = Copy details

queue-waiting =
    { $count ->
        [one] 1 prompt waiting
       *[other] { $count } prompts waiting
    }
queue-paused =
    { $count ->
        [one] Paused: 1 prompt waiting
       *[other] Paused: { $count } prompts waiting
    }
queue-stranded =
    { $count ->
        [one] 1 prompt waits for a move
       *[other] { $count } prompts wait for a move
    }
queue-resume = Resume
queue-due-next-step = Waits for the next step
queue-due-after-task = Waits for the task to end
queue-due-own-turn = Waits on this device, as it may run with another agent or model
queue-due-after-move = Waits until the session is moved
queue-runs-with = As { $picks }
queue-being-edited = Being edited
queue-steer-now = Steer now
queue-move = Move to queue
queue-edit = Edit prompt
queue-remove = Remove prompt

aside-about = Ask without adding to the conversation
aside-question = Question
aside-ask = Ask
aside-waiting = Waiting for the answer…
aside-other-model = While this session has work under way, only its model { $model } can answer. Choose Ask to ask that one.
aside-empty = The model gave no answer. It cannot use tools here; try asking another way.
aside-kept = Side question without an answer
aside-copy = Copy answer
aside-cancel = Cancel question
aside-needs-session = A side question needs a session. Send a prompt first, or select a session.
composer-cut = Cut
composer-copy = Copy
composer-paste = Paste
composer-select-all = Select all
composer-removed = Removed from the queue
composer-context-tip = This is sent with your prompt. Click to read it.
composer-context-goes-on = The text goes on. All { $size } are sent.
composer-context-kept = The prompt was sent with this. Remove it to send what the app has now.
composer-context-add = Include { $name }
composer-tools-missing = This app’s tools have not reached the agent, so it cannot use them.
composer-not-now = “{ $action }” is not possible right now.
queue-reorder = Move prompt { $place } of { $count }
queue-to-front = Run first
queue-up = Move up
queue-down = Move down
comment-title = Comment
comment-hint = What should the agent know about these lines?
comment-add = Add to prompt
comment-begin = Comment on these lines
comment-quote = Quote
