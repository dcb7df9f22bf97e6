sessions-title = Sessions
sessions-search = Search sessions…
sessions-empty = No sessions yet. Your first prompt starts one.
sessions-no-match = No session matches.
sessions-untitled = Untitled session
sessions-filter = Filter and sort
sessions-show = Show
sessions-all = All sessions
sessions-main = Main sessions
sessions-sub = Subsessions
sessions-worktrees = Worktrees
sessions-all-worktrees = All worktrees
sessions-sort = Sort by
sessions-by-activity = Activity
sessions-by-name = Name
sessions-by-worktree = Worktree
sessions-needs-input = needs input
sessions-working = working
sessions-retrying = retrying
sessions-failed = failed
sessions-finished = recently finished
sessions-idle = idle
sessions-count = { $state }: { $count }
sessions-expand = Expand { $title }
sessions-collapse = Collapse { $title }
sessions-menu = Manage session
sessions-name = Title
sessions-rename = Rename
sessions-delete = Delete
sessions-delete-question =
    { $count ->
        [0] Delete “{ $title }”? This cannot be undone.
        [one] Delete “{ $title }” and its subsession? This cannot be undone.
       *[other] Delete “{ $title }” and its { $count } subsessions? This cannot be undone.
    }
sessions-delete-running = An agent is still working in it. Deleting stops that work.
day-today = Today
day-yesterday = Yesterday
day-monday = Monday
day-tuesday = Tuesday
day-wednesday = Wednesday
day-thursday = Thursday
day-friday = Friday
day-saturday = Saturday
day-sunday = Sunday
day-month = { $month ->
    [1] January
    [2] February
    [3] March
    [4] April
    [5] May
    [6] June
    [7] July
    [8] August
    [9] September
    [10] October
    [11] November
   *[12] December
} { $year }
sessions-pinned = Pinned
sessions-pin = Pin
sessions-unpin = Unpin
sessions-archive = Archive
sessions-restore = Restore
sessions-archived = Archived sessions
sessions-none-archived = No session is archived.
sessions-mark = Select several
sessions-marked = { $count } selected
sessions-delete-several = Delete { $count } sessions, subsessions included? This cannot be undone.
sessions-delete-counting = Counting the subsessions that would go too…
sessions-delete-uncounted = The subsessions that would go too could not be counted.
