requests-allow-shell = Diesen Befehl ausführen?
requests-allow-edit = Diese Dateien ändern?
requests-allow-read = Diese Dateien lesen?
requests-allow-fetch = Diese Adresse abrufen?
requests-allow-outside = Außerhalb des Projekts arbeiten?
requests-allow-other = „{ $action }“ erlauben?
requests-allow-once = Einmal erlauben
requests-always = Immer erlauben
requests-deny = Ablehnen
requests-feedback = Bei Ablehnung: was stattdessen? (optional)
requests-saves = Dauerhaftes Erlauben speichert für dieses Projekt: { $patterns }
requests-in-folder = In { $folder }
requests-origin = Von { $title }
requests-origin-in = Von { $title } in { $worktree }
requests-place = { $place } von { $count }
requests-next = Nächste Anfrage
requests-previous = Vorherige Anfrage
requests-question = Der Agent hat eine Frage
requests-submit = Absenden
requests-more-questions =
    { $count ->
        [one] Noch eine Frage
       *[other] Noch { $count } Fragen
    }
requests-dismiss = Verwerfen
requests-required = Pflichtfeld
requests-several = mehrere möglich
requests-yes = Ja
requests-no = Nein
requests-open-link = Link öffnen
requests-done = Erledigt
requests-answer = Ihre Antwort
requests-own-answer = Eigene Antwort
requests-number = Eine Zahl
requests-missing = Hier fehlt eine Antwort.
requests-not-a-number = Geben Sie eine Zahl ein.
requests-not-whole = Geben Sie eine ganze Zahl ein.
requests-too-small = Geben Sie mindestens { $limit } ein.
requests-too-large = Geben Sie höchstens { $limit } ein.
requests-too-few = Wählen Sie mindestens { $limit } aus.
requests-too-many = Wählen Sie höchstens { $limit } aus.
requests-too-short = Geben Sie mindestens { $count } Zeichen ein.
requests-too-long = Geben Sie höchstens { $count } Zeichen ein.
requests-allow = Erlauben
requests-saves-all-edits = Mit „Immer erlauben“ darf der Agent jede Datei dieses Projekts ohne Nachfrage ändern.
requests-saves-all = Mit „Immer erlauben“ ist { $action } in diesem Projekt stets ohne Nachfrage erlaubt.
requests-allow-host-tool = „{ $action }“ in dieser App erlauben?
requests-saves-host-tool = Mit „Immer erlauben“ darf der Agent dieses Werkzeug ohne Nachfrage nutzen, bis die App geschlossen wird.
