// Tell the owner of a window that is left open in the cold, and other programs of each alarm.

+alarm(Room, Code) <- .concat(Room, ": alarm ", Code, Text); publish("home/notify", Text).

+window(Room, open) <- !!remind(Room).
-window(Room, open) <- .drop_intention(remind(Room)).

+!remind(Room) <-
    .wait(20 * 60 * 1000);
    if (outdoor(T) & T < 10) {
        .concat(Room, ": the window is still open, and it is ", T, " outside", Text);
        notify(Text)
    }.
