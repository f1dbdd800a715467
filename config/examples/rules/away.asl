// Turn every room down when the house has been empty for ten minutes, and up when someone is back.
// The rule's holds lie beneath the family's, so a holiday, a boost or a preset chosen by hand goes on.
// `setback` only ever saves: a room that is set lower already, or that cools, is left as it is.

+people(0) <- !!leave.
-people(0) <- .drop_intention(leave).
+people(N) : .number(N) & N > 0 <- for (is_room(Room)) { release(Room) }.

+!leave <- .wait(10 * 60 * 1000); for (is_room(Room)) { !!turn_down(Room) }.

// A room with no such preset refuses, and the others go on.
+!turn_down(Room) <- setback(Room, preset(away)).
-!turn_down(Room)[error_msg(Why)] <- .print(Why).
