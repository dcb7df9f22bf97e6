sessions-title = Sitzungen
sessions-search = Sitzungen suchen…
sessions-empty = Noch keine Sitzungen. Ihr erster Prompt startet eine.
sessions-no-match = Keine passende Sitzung.
sessions-untitled = Unbenannte Sitzung
sessions-filter = Filtern und sortieren
sessions-show = Anzeigen
sessions-all = Alle Sitzungen
sessions-main = Hauptsitzungen
sessions-sub = Untersitzungen
sessions-worktrees = Worktrees
sessions-all-worktrees = Alle Worktrees
sessions-sort = Sortieren nach
sessions-by-activity = Aktivität
sessions-by-name = Name
sessions-by-worktree = Worktree
sessions-needs-input = wartet auf Eingabe
sessions-working = arbeitet
sessions-retrying = Wiederholung
sessions-failed = fehlgeschlagen
sessions-finished = kürzlich beendet
sessions-idle = inaktiv
sessions-count = { $state }: { $count }
sessions-expand = { $title } aufklappen
sessions-collapse = { $title } zuklappen
sessions-menu = Sitzung verwalten
sessions-name = Titel
sessions-rename = Umbenennen
sessions-delete = Löschen
sessions-delete-question =
    { $count ->
        [0] „{ $title }“ löschen? Das lässt sich nicht rückgängig machen.
        [one] „{ $title }“ und die zugehörige Untersitzung löschen? Das lässt sich nicht rückgängig machen.
       *[other] „{ $title }“ und die { $count } zugehörigen Untersitzungen löschen? Das lässt sich nicht rückgängig machen.
    }
sessions-delete-running = Darin arbeitet noch ein Agent. Das Löschen bricht diese Arbeit ab.
day-today = Heute
day-yesterday = Gestern
day-monday = Montag
day-tuesday = Dienstag
day-wednesday = Mittwoch
day-thursday = Donnerstag
day-friday = Freitag
day-saturday = Samstag
day-sunday = Sonntag
day-month = { $month ->
    [1] Januar
    [2] Februar
    [3] März
    [4] April
    [5] Mai
    [6] Juni
    [7] Juli
    [8] August
    [9] September
    [10] Oktober
    [11] November
   *[12] Dezember
} { $year }
sessions-pinned = Angeheftet
sessions-pin = Anheften
sessions-unpin = Lösen
sessions-archive = Archivieren
sessions-restore = Wiederherstellen
sessions-archived = Archivierte Sitzungen
sessions-none-archived = Keine Sitzung ist archiviert.
sessions-mark = Mehrere auswählen
sessions-marked = { $count } ausgewählt
sessions-delete-several = { $count } Sitzungen löschen, Untersitzungen eingeschlossen? Das lässt sich nicht rückgängig machen.
sessions-delete-counting = Die Untersitzungen, die mitgelöscht würden, werden gezählt…
sessions-delete-uncounted = Die Untersitzungen, die mitgelöscht würden, ließen sich nicht zählen.
