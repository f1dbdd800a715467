// Let the rooms that can spare it cool by 2 degrees while power is dear, unless someone boosts them.
// `price` is one of the rule's topics or, without that, the price of the house's [tariff].

dear(0.35).
spare(study).
spare(bedroom).

is_dear :- price(P) & .number(P) & dear(Limit) & P > Limit.

+price(_) <- !review.
-price(_) : not price(_) <- !review.
+has_hold(_, boost) <- !review.
-has_hold(_, boost) <- !review.

// The shift has an end, in case the prices stop coming. One price may last all day.
+!review <-
    for (spare(Room)) {
        if (is_dear & not has_hold(Room, boost)) { shift(Room, -2, "24h") } else { release(Room) }
    }.
