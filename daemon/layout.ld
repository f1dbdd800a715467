/* Keeps together the code that a daemon seldom or never runs.

   Linux maps a program 64 KiB at a time, so one function that runs makes its neighbours resident.
   The compiler leaves all features mixed. Each line here gathers one, by the paths in its
   functions' names. A line that matches too much or too little costs only memory. */
SECTIONS {
  .text.seldom : {
    /* A function goes to the first line that matches it. These have a feature's name, but always run. */
    *(.text.*drop_in_place* .text.*RawVec* .text.*augment_args* .text.*EscapeGuard*)
    *(.text.*4ring*digest* .text.*4ring*cpu* .text.*4ring*polyfill* .text.*cpuid*)
    *(.text._R*4core5slice* .text._R*4core3fmtRe* .text._R*3Vech*reserve* .text.*$RF$T$*Debug*)

    /* The other subcommands, and the help. */
    *(.text.*commands*simulate* .text.*commands*scan* .text.*commands*remote* .text.*commands*replay*)
    *(.text.*commands*backup* .text.*commands*relays_off* .text.*store*transfer* .text.*drivers*physics*)
    *(.text.*clap_complete* .text.*clap_mangen* .text.*help_template* .text.*clap_builder*error*)
    *(.text.*miniz_oxide* .text.*flate2* .text.*3tar* .text.*encoding_rs*)

    /* Backtraces, and debugging. */
    *(.text.*5gimli* .text.*9addr2line* .text.*rustc_demangle* .text.*backtrace_rs* .text.*fmt..Debug*)

    /* The libraries' code for long lists and large maps, of which each type has a copy. */
    *(.text.*sort*quicksort* .text.*sort*drift* .text.*sort*pivot* .text.*sort*sort4* .text.*sort*heapsort*)
    *(.text.*BalancingContext* .text.*remove_leaf_kv*)

    /* What only some houses have. */
    *(.text.*rustls* .text.*webpki* .text.*4ring* .text.*ring_core*)
    *(.text.*agentspeak* .text.*rules*actions* .text.*rules*order*)
    *(.text.*hearth_learning*)
    *(.text.*drivers*chips* .text.*drivers*board* .text.*gpiocdev* .text.*rppal*)
    *(.text.*hyper*client* .text.*futures_util* .text.*http*client* .text.*http*failure*)
    *(.text.*room*tank* .text.*thermostat* .text.*regulator* .text.*boiler* .text.*3bdi4plan4bind*)

    /* Reading JSON into types, and answering an owner. */
    *(.text.*serde*Deserialize* .text.*serde*Visitor* .text.*serde*Access*)
    *(.text.*gateway*requests* .text.*user_settings*obey* .text.*explain* .text.*climate*why*)
    *(.text.*jiff*fmt* .text.*jiff*error*)
  }
} INSERT AFTER .text;
