action-toggle-changes = Show or hide changes
changes-title = Changed files
changes-of-run = { $count ->
    [one] { $count } file changed
   *[other] { $count } files changed
}
changes-files = { $count ->
    [one] { $count } file
   *[other] { $count } files
}
changes-scope = Changes of
changes-last-turn = Last turn
changes-turn = Chosen turn
changes-session = Session
changes-working-copy = Working copy
changes-branch = Whole branch
changes-fold-all = Fold all files
changes-unfold-all = Unfold all files
changes-reload = Read the changes again
changes-close = Close the changes
changes-fold = Fold { $path }
changes-unfold = Unfold { $path }
changes-mark = Mark { $path } as viewed
changes-unmark = Mark { $path } as not viewed
changes-show-lines = { $count ->
    [one] Show { $count } unchanged line
   *[other] Show { $count } unchanged lines
}
changes-show-rest = Show the rest of the file
changes-no-lines = No lines to show: the file is binary, empty or too large, or only its name or mode changed.
changes-loading = Reading the changes…
changes-none = No files have changed.
changes-no-version-control = The agent finds no version control in this folder, so there is nothing to compare it with.
changes-tools-only = These are only the edits that the agent’s tools reported. Commands may have changed other files.
