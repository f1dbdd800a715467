// Turn every room down when the house has been empty for ten minutes, and up when someone is back.
// The rule's holds lie beneath the family's, so a holiday or a boost goes on as it was set.

+people(0) <- !!leave.
-people(0) <- .drop_intention(leave).
+people(N) : .number(N) & N > 0 <- for (is_room(Room)) { release(Room) }.

+!leave <- .wait(10 * 60 * 1000); for (is_room(Room)) { !!turn_down(Room) }.

// A room with no such preset refuses, and the others go on.
+!turn_down(Room) <- hold(Room, preset(away)).
-!turn_down(Room)[error_msg(Why)] <- .print(Why).
