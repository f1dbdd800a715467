// Turn every room down when the house has been empty for ten minutes, and up when someone is back.
// Any report of someone at home also ends an `away` that was chosen by hand, such as a holiday.

+people(0) <- .drop_intention(leave); !!leave.
+people(N) : .number(N) & N > 0 <- .drop_intention(leave); !return.

+!leave <- .wait(10 * 60 * 1000); for (mode(Room, _)) { !!choose(Room, away) }.
+!return <- for (preset(Room, away)) { !!choose(Room, none) }.

// A room with no such preset refuses, and the others go on.
+!choose(Room, Preset) <- set_preset(Room, Preset).
-!choose(Room, Preset) <- .print(Room, " has no preset ", Preset).
