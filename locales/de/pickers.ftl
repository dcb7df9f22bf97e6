pickers-agent = Agent
pickers-model = Modell
pickers-thinking = Denken
pickers-default = Standard
pickers-search-agents = Agenten suchen…
pickers-search-models = Modelle suchen…
pickers-search-thinking = Denkstufen suchen…
pickers-no-match = Keine Treffer.
pickers-busy = Wenn Sie einschieben, läuft die Aufgabe mit Ihrer Auswahl weiter. Wenn Sie einreihen, gilt sie nur für diesen Prompt.
pickers-no-model = Kein Modell
pickers-connect-provider = Es ist kein Anbieter verbunden.
pickers-favourites = Favoriten
pickers-hidden = Ausgeblendet
pickers-favourite = { $model } zu den Favoriten hinzufügen
pickers-unfavourite = { $model } aus den Favoriten entfernen
pickers-hide = { $model } ausblenden
pickers-unhide = { $model } wieder einblenden
pickers-thousands = { $amount } Tsd.
pickers-millions = { $amount } Mio.
pickers-facts = Kontext in Tokens · Preis je Million Tokens für Eingabe / Ausgabe
pickers-show-hidden =
    { $count ->
        [one] Ausgeblendetes Modell anzeigen
       *[other] { $count } ausgeblendete Modelle anzeigen
    }
pickers-option = { $option }: { $value }
pickers-option-off = aus
pickers-busy-queue = Ihr nächster Prompt wartet auf die laufende Aufgabe und bekommt dann Ihre Wahl.
