// Four cells in a ring. The robot perceives at(Cell), and dirty if that cell is.
!patrol.

+!patrol : flat <- .print("the battery is flat").
+!patrol : dirty <- suck; !patrol.
+!patrol <- move; !patrol.

+at(0) <- beep.
