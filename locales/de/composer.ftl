composer-prompt = Prompt
composer-hint = Fragen Sie etwas, @ zum Erwähnen, / für Befehle
composer-hint-steer = In die laufende Aufgabe einschieben
composer-hint-queue = Folgenachricht einreihen
composer-hint-sending = Wird gesendet…
composer-hint-drop = Dateien zum Anhängen ablegen
composer-hint-shell = Befehl eingeben
composer-send = Senden
composer-send-queued = In die Warteschlange senden
composer-stop-tip = Sitzung stoppen (zweimal Escape)
composer-escape-again = Zum Stoppen noch einmal Escape
composer-more-actions = Weitere Aktionen
composer-queue-message = Nachricht einreihen

composer-shell-command = Shell-Befehl
composer-shell-mode = Shell-Modus: Der Befehl läuft auf dem Rechner des Servers.
composer-enter-shell = Shell-Modus
composer-leave-shell = Shell-Modus verlassen
composer-shell-reverted = Der Befehl wurde nicht ausgeführt, da er mit den rückgängig gemachten Nachrichten ausgeblendet würde. Stellen Sie diese wieder her oder senden Sie zuerst einen Prompt.
composer-run = Befehl ausführen

composer-searching = Suche läuft…
composer-no-match = Keine Datei, kein Agent und kein Skill passt.
composer-kind-agent = Agent
composer-kind-skill = Skill
composer-project-unknown = Der Server hat die Befehle und Dateien des Projekts noch nicht genannt, daher wurde nichts gesendet. Senden Sie erneut, sobald er verbunden ist.

composer-remove-chip = { $name } entfernen
composer-attachments =
    { $count ->
        [one] 1 Anhang
       *[other] { $count } Anhänge
    }
composer-paste-token = Eingefügt #{ $number }
composer-paste-chip =
    { $lines ->
        [one] { $name } · 1 Zeile
       *[other] { $name } · { $lines } Zeilen
    }
composer-paste-expand = { $size }. Klicken Sie, um den Text einzusetzen.
composer-paste-stays = { $size }. Zu lang zum Bearbeiten; der Text wird vollständig gesendet.
composer-paste-too-large = Der Text ist größer als 20 MiB und wurde nicht eingefügt.
composer-pasted-image = Eingefügtes Bild
composer-reading-files = Dateien werden gelesen…
composer-file-too-large = { $name } wurde nicht angehängt: Die Datei ist größer als 5 MiB.
composer-files-too-many = { $name } wurde nicht angehängt: Ein Prompt fasst höchstens 10 Dateien.
composer-files-too-large = { $name } wurde nicht angehängt: Die Dateien wären zusammen größer als 20 MiB.
composer-not-a-file = { $name } wurde nicht angehängt: Es ist ein Ordner oder sonst keine Datei.
composer-file-unreadable = { $name } wurde nicht angehängt: Die Datei ließ sich nicht lesen. { $reason }
composer-nothing-pasted = Es wurde nichts eingefügt: Die Zwischenablage ist leer, oder das Programm dahinter hat zu langsam geantwortet. Versuchen Sie es erneut oder hängen Sie den Text als Datei an.
composer-no-dialog = Es ließ sich kein Dateidialog öffnen. Ziehen Sie die Datei hierher, fügen Sie sie ein oder installieren Sie xdg-desktop-portal oder zenity.
composer-dialogs-off = Diese App hat keinen Dateidialog. Ziehen Sie die Datei stattdessen hierher.
composer-images-off = Das Bild wurde nicht angehängt: Diese App kann keine Bilder einfügen. Hängen Sie es stattdessen als Datei an.
composer-model-cannot-read = { $model } kann { $name } nicht lesen.

composer-editing = Sie bearbeiten einen wartenden Prompt.
composer-editing-moves = Sie bearbeiten einen wartenden Prompt. Beim Senden rückt er ans Ende der Warteschlange.
composer-edit-too-late = Dieser Prompt wurde verarbeitet oder entfernt und lässt sich nicht mehr bearbeiten. Ihre Änderungen wurden nicht gesendet.
composer-keep-edit = Als neuen Prompt behalten
composer-cancel-editing = Bearbeitung abbrechen
composer-replace = Prompt ersetzen

composer-send-failed = Senden fehlgeschlagen
composer-unconfirmed = Keine Bestätigung erhalten
composer-unconfirmed-prompt = Der Prompt kann noch ankommen; dann verschwindet dieser Hinweis. Ein neuer Versuch legt keine zweite Kopie an, führt ihn aber erneut aus, falls er inzwischen anderswo entfernt oder rückgängig gemacht wurde.
composer-may-run-twice = Der Befehl hat den Server möglicherweise erreicht. Bei einem neuen Versuch läuft er eventuell zweimal.
composer-too-late = Zu spät zum Bearbeiten
composer-too-late-advice = Der Prompt war bereits verarbeitet. Ihre Änderungen wurden nicht gesendet.
composer-set-aside = Zurückgelegter Prompt
composer-other-window = In einem anderen Fenster geschrieben
composer-incomplete = Ein Anhang konnte nicht gespeichert werden. Fügen Sie ihn erneut hinzu.
composer-empty-token = Hinter { $token } steht kein eingefügter Text. Fügen Sie ihn erneut ein, oder senden Sie noch einmal, um den Prompt so zu senden.
composer-unknown-file = Der Server hat nicht gesagt, ob @{ $path } eine Datei ist; daher wurde nichts gesendet. Senden Sie noch einmal, um erneut zu fragen und den Text notfalls ohne die Datei zu senden.
composer-unavailable = { $command } ist hier nicht verfügbar; daher wurde nichts gesendet. Senden Sie noch einmal, um den Text als Prompt zu senden.
composer-no-shell = Shell-Befehle können hier nicht laufen; daher wurde nichts gesendet. Senden Sie noch einmal, um den Text als Prompt zu senden.
composer-not-in-shell-mode = Nichts wurde ausgeführt oder gesendet. Für einen Shell-Befehl tippen Sie zuerst ! in das leere Feld. Senden Sie noch einmal, um den Text als Prompt zu senden.
composer-session-vanished = Die Sitzung wurde anderswo gelöscht oder existiert nicht. Was Sie jetzt schreiben, beginnt eine neue.
composer-restored = Ihre Eingabe steht wieder im Prompt.
composer-restore = In den Prompt übernehmen
composer-discard = Verwerfen
composer-copy-text = Text kopieren
composer-copy-details = Details kopieren

queue-waiting =
    { $count ->
        [one] 1 Prompt wartet
       *[other] { $count } Prompts warten
    }
queue-paused =
    { $count ->
        [one] Pausiert: 1 Prompt wartet
       *[other] Pausiert: { $count } Prompts warten
    }
queue-stranded =
    { $count ->
        [one] 1 Prompt wartet aufs Verschieben
       *[other] { $count } Prompts warten aufs Verschieben
    }
queue-resume = Fortsetzen
queue-due-next-step = Wartet auf den nächsten Schritt
queue-due-after-task = Wartet auf das Ende der Aufgabe
queue-due-own-turn = Wartet auf diesem Gerät, da er mit einem anderen Agenten oder Modell laufen kann
queue-due-after-move = Wartet, bis die Sitzung verschoben wird
queue-runs-with = Als { $picks }
queue-being-edited = Wird bearbeitet
queue-steer-now = Jetzt einschieben
queue-move = In Warteschlange verschieben
queue-edit = Prompt bearbeiten
queue-remove = Prompt entfernen

aside-about = Fragen, ohne die Unterhaltung zu ergänzen
aside-question = Frage
aside-ask = Fragen
aside-waiting = Warten auf die Antwort…
aside-other-model = Solange diese Sitzung arbeitet, kann nur ihr Modell { $model } antworten. Wählen Sie „Fragen“, um dieses zu fragen.
aside-empty = Das Modell hat nicht geantwortet. Es kann hier keine Werkzeuge nutzen; formulieren Sie die Frage anders.
aside-kept = Nebenfrage ohne Antwort
aside-copy = Antwort kopieren
aside-cancel = Frage abbrechen
aside-needs-session = Eine Nebenfrage braucht eine Sitzung. Senden Sie zuerst einen Prompt oder wählen Sie eine Sitzung.
composer-cut = Ausschneiden
composer-copy = Kopieren
composer-paste = Einfügen
composer-select-all = Alles auswählen
composer-removed = Aus der Warteschlange entfernt
composer-context-tip = Dies wird mit Ihrem Prompt gesendet. Klicken Sie, um es zu lesen.
composer-context-goes-on = Der Text geht weiter. Gesendet werden alle { $size }.
composer-context-kept = Der Prompt wurde hiermit gesendet. Entfernen Sie es, um den jetzigen Stand der App zu senden.
composer-context-add = { $name } mitsenden
composer-tools-missing = Die Werkzeuge dieser App haben den Agenten nicht erreicht; er kann sie nicht nutzen.
composer-not-now = „{ $action }“ ist gerade nicht möglich.
queue-reorder = Prompt { $place } von { $count } verschieben
queue-to-front = Zuerst ausführen
queue-up = Nach oben
queue-down = Nach unten
comment-title = Kommentar
comment-hint = Was soll der Agent zu diesen Zeilen wissen?
comment-add = Zum Prompt hinzufügen
comment-begin = Diese Zeilen kommentieren
comment-quote = Zitieren
