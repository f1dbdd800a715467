// Let the rooms that can spare it cool while power is dear.
// A cheap price also ends an `eco` that was chosen by hand in those rooms.

dear(0.35).
spare(study).
spare(bedroom).

+price(P) : not .number(P) <- .print("not a price: ", P).
+price(P) : dear(Limit) & P > Limit <- for (spare(Room) & preset(Room, none)) { set_preset(Room, eco) }.
+price(P) <- for (spare(Room) & preset(Room, eco)) { set_preset(Room, none) }.
