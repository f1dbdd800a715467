//! Goals, beliefs and events with their types erased.

use std::any::{Any, TypeId};
use std::fmt::{self, Debug};
use std::rc::Rc;

/// What a goal, belief or event must be. Deriving `Clone`, `Debug` and `PartialEq` is enough.
pub trait Data: Any + Clone + Debug + PartialEq {}

impl<T: Any + Clone + Debug + PartialEq> Data for T {}

/// Something an agent can set out to achieve. [`goals!`](crate::goals!) declares one in a line.
pub trait Goal: Data {
    /// What the goal's plan hands back to whoever asked for it.
    type Output: 'static;
}

trait Erased: Any + Debug {
    fn equals(&self, other: &Value) -> bool;
}

impl<T: Data> Erased for T {
    fn equals(&self, other: &Value) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A goal, belief or event of any type. It prints as the original does, and is cheap to clone.
#[derive(Clone)]
pub struct Value(Rc<dyn Erased>);

impl Value {
    pub(crate) fn new<T: Data>(value: T) -> Self {
        Self(Rc::new(value))
    }

    /// Becomes a copy of `value`, in place if it has that type and nothing else refers to it.
    #[inline(always)]
    pub(crate) fn set<T: Data>(&mut self, value: &T) {
        let original = Rc::get_mut(&mut self.0);
        match original.and_then(|it| (it as &mut dyn Any).downcast_mut::<T>()) {
            Some(original) => original.clone_from(value),
            None => *self = Self::new(value.clone()),
        }
    }

    /// The original, if it is a `T`.
    pub fn downcast_ref<T: Any>(&self) -> Option<&T> {
        self.as_any().downcast_ref()
    }

    /// Whether the original is a `T`.
    pub fn is<T: Any>(&self) -> bool {
        self.as_any().is::<T>()
    }

    #[inline]
    pub(crate) fn original_type(&self) -> TypeId {
        self.as_any().type_id()
    }

    #[inline]
    fn as_any(&self) -> &dyn Any {
        &*self.0
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        Erased::equals(&*self.0, other)
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
