demo-playground = Spielwiese
demo-playground-label = Spielwiese: Die Antworten folgen einem Skript. Probieren Sie #markdown, #work, #permission oder #question im Prompt.
demo-not-connected = Nicht mit { $address } verbunden.
demo-dismiss = Ausblenden

demo-connect-open = Verbinden…
demo-connect = Verbinden
demo-connect-title = Mit OpenCode verbinden
demo-connect-help = Starten Sie „opencode serve“ in Ihrem Projekt und geben Sie dessen Adresse und Passwort ein.
demo-connect-address = Serveradresse
demo-connect-directory = Projektordner auf dem Server
demo-connect-directory-hint = Der Ordner, in dem der Server läuft
demo-connect-password = Passwort
demo-connect-password-hint = Wird nie gespeichert
demo-connect-password-kept = Unverändert
demo-connect-service = Lokalen Dienst verwenden
demo-connect-playground = Spielwiese öffnen

demo-settings = Einstellungen
demo-language = Sprache
demo-language-system = Systemsprache
demo-theme = Farbschema
demo-theme-system = Systemschema
demo-theme-light = Hell
demo-theme-dark = Dunkel
demo-text-size = Textgröße
demo-percent = { $percent } %
demo-connection = Verbindung
demo-connection-change = Verbindung ändern…

demo-state = Gespeicherter Zustand
demo-state-clear = Gespeicherten Zustand löschen
demo-state-clear-confirm = Jetzt löschen
demo-state-clear-warning = Das entfernt Entwürfe, nicht gesendete Prompts und Einstellungen aller Projekte von diesem Gerät. Die Sitzungen bleiben auf ihrem Server.
demo-state-kept-aside = Der gespeicherte Zustand war beschädigt oder stammt aus einer neueren Version. Er wurde als { $place } aufbewahrt.
demo-state-unreadable = Der gespeicherte Zustand ließ sich nicht lesen. Er bleibt unberührt, und Änderungen werden nicht gespeichert ({ $detail }).
demo-state-not-saved = Entwürfe und Einstellungen konnten nicht gespeichert werden, vielleicht aus Platzmangel ({ $detail }). Senden oder entfernen Sie große Anhänge.
demo-state-not-cleared = Der gespeicherte Zustand konnte nicht gelöscht werden ({ $detail }).
