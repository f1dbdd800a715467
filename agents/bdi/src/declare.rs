//! Shorthand for declaring beliefs and goals.

/// Declares [`Belief`](crate::Belief) types, written like the variants of an enum.
///
/// Each becomes a struct that derives `Clone`, `Debug` and `PartialEq`, and an agent holds one of
/// each at a time. To hold several, or to give one a priority, implement the trait yourself.
///
/// ```
/// bdi::beliefs! {
///     WindowOpen,
///     /// In degrees Celsius.
///     #[derive(Copy)]
///     pub Temperature(pub f64),
///     Band { low: f64, high: f64 },
/// }
///
/// let hall = bdi::Agent::builder("hall").belief(Temperature(18.0)).build();
/// assert_eq!(hall.belief(), Some(Temperature(18.0)));
/// ```
#[macro_export]
macro_rules! beliefs {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis $name:ident $(($($tuple:tt)*))? $({$($named:tt)*})?
    ),+ $(,)?) => {$(
        $crate::__data! { $(#[$attribute])* $visibility $name $(($($tuple)*))? $({$($named)*})? }
        impl $crate::Belief for $name {}
    )+};
}

/// Declares [`Goal`](crate::Goal) types, as [`beliefs!`] does beliefs. `-> Type` names the result
/// of a goal that has one.
///
/// ```
/// bdi::goals! {
///     Rest,
///     Add { left: u32, right: u32 } -> u32,
/// }
///
/// bdi::Plans::new()
///     .on_goal(async |_, Add { left, right }| Ok(left + right))
///     .on_goal(async |_, Rest| Ok(()));
/// ```
#[macro_export]
macro_rules! goals {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis $name:ident $(($($tuple:tt)*))? $({$($named:tt)*})? $(-> $output:ty)?
    ),+ $(,)?) => {$(
        $crate::__data! { $(#[$attribute])* $visibility $name $(($($tuple)*))? $({$($named)*})? }
        impl $crate::Goal for $name {
            type Output = $crate::__output!($($output)?);
        }
    )+};
}

/// A struct that is [`Data`](crate::Data). Only one without named fields ends in a semicolon.
#[doc(hidden)]
#[macro_export]
macro_rules! __data {
    ($(#[$attribute:meta])* $visibility:vis $name:ident {$($named:tt)*}) => {
        #[derive(Clone, Debug, PartialEq)]
        $(#[$attribute])*
        $visibility struct $name {$($named)*}
    };
    ($(#[$attribute:meta])* $visibility:vis $name:ident $(($($tuple:tt)*))?) => {
        #[derive(Clone, Debug, PartialEq)]
        $(#[$attribute])*
        $visibility struct $name $(($($tuple)*))?;
    };
}

/// The given type, or else `()`.
#[doc(hidden)]
#[macro_export]
macro_rules! __output {
    () => {
        ()
    };
    ($output:ty) => {
        $output
    };
}
