pickers-agent = Agent
pickers-model = Model
pickers-thinking = Thinking
pickers-default = Default
pickers-search-agents = Search agents…
pickers-search-models = Search models…
pickers-search-thinking = Search thinking levels…
pickers-no-match = Nothing matches.
pickers-busy = If you steer, the running task goes on with your pick. If you queue, only that prompt gets it.
pickers-no-model = No model
pickers-connect-provider = No provider is connected.
pickers-favourites = Favourites
pickers-hidden = Hidden
pickers-favourite = Add { $model } to favourites
pickers-unfavourite = Remove { $model } from favourites
pickers-hide = Hide { $model }
pickers-unhide = Stop hiding { $model }
pickers-thousands = { $amount }K
pickers-millions = { $amount }M
pickers-facts = Context in tokens · price of a million tokens in / out
pickers-show-hidden =
    { $count ->
        [one] Show the hidden model
       *[other] Show { $count } hidden models
    }
pickers-option = { $option }: { $value }
pickers-option-off = off
pickers-busy-queue = Your next prompt waits for the running task, and then gets your pick.
