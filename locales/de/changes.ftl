action-toggle-changes = Änderungen ein- oder ausblenden
changes-title = Geänderte Dateien
changes-of-run = { $count ->
    [one] { $count } Datei geändert
   *[other] { $count } Dateien geändert
}
changes-files = { $count ->
    [one] { $count } Datei
   *[other] { $count } Dateien
}
changes-scope = Änderungen von
changes-last-turn = Letzte Runde
changes-turn = Gewählte Runde
changes-session = Sitzung
changes-working-copy = Arbeitskopie
changes-branch = Ganzer Branch
changes-fold-all = Alle Dateien einklappen
changes-unfold-all = Alle Dateien ausklappen
changes-reload = Änderungen neu lesen
changes-close = Änderungen schließen
changes-fold = { $path } einklappen
changes-unfold = { $path } ausklappen
changes-mark = { $path } als gesehen markieren
changes-unmark = { $path } als ungesehen markieren
changes-show-lines = { $count ->
    [one] { $count } unveränderte Zeile zeigen
   *[other] { $count } unveränderte Zeilen zeigen
}
changes-show-rest = Rest der Datei zeigen
changes-no-lines = Keine Zeilen: Die Datei ist binär, leer oder zu groß, oder nur ihr Name oder Modus hat sich geändert.
changes-loading = Änderungen werden gelesen…
changes-none = Keine Datei hat sich geändert.
changes-no-version-control = Der Agent findet in diesem Ordner keine Versionskontrolle, daher gibt es nichts zu vergleichen.
changes-tools-only = Dies sind nur die Änderungen, die die Werkzeuge des Agenten gemeldet haben. Befehle können weitere Dateien geändert haben.
