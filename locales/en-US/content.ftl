content-copy-code = Copy code
content-copied = Copied
content-task-done = Done
content-task-open = Not done
content-scroll-table = Scroll the table sideways
content-file-added = new
content-file-deleted = deleted
content-file-renamed = renamed from { $from }
content-link-blocked = Links of this kind are not opened: { $target }

content-image = Image
content-image-enlarge = Enlarge { $name }
content-image-missing = { $name } cannot be shown: the server did not send its content.
content-image-format = { $name } cannot be shown: it is not a PNG, JPEG, GIF or WebP image.
content-image-damaged = { $name } cannot be shown: the image is damaged.
content-image-too-large = { $name } cannot be shown: it has more than 64 megapixels.
content-copy-diff = Copy diff
