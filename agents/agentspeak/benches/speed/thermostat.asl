+room(T, Target, M) : T < Target - 0.5 & M \== heating <- act(heating).
+room(T, Target, M) : T > Target + 0.5 & M \== cooling <- act(cooling).
+room(T, Target, M) : (M == heating & T >= Target) | (M == cooling & T <= Target) <- act(off).
