content-copy-code = Code kopieren
content-copied = Kopiert
content-task-done = Erledigt
content-task-open = Nicht erledigt
content-scroll-table = Tabelle seitlich verschieben
content-file-added = neu
content-file-deleted = gelöscht
content-file-renamed = umbenannt, vorher { $from }
content-link-blocked = Links dieser Art werden nicht geöffnet: { $target }

content-image = Bild
content-image-enlarge = { $name } vergrößern
content-image-missing = { $name } kann nicht angezeigt werden: Der Server hat den Inhalt nicht gesendet.
content-image-format = { $name } kann nicht angezeigt werden: Es ist kein PNG-, JPEG-, GIF- oder WebP-Bild.
content-image-damaged = { $name } kann nicht angezeigt werden: Das Bild ist beschädigt.
content-image-too-large = { $name } kann nicht angezeigt werden: Es hat mehr als 64 Megapixel.
content-copy-diff = Diff kopieren
