use spvlab_protocol::Request;

/// Something that the engine is asked for. It stays on screen until the next answer replaces it.
pub struct Fetched<T> {
    pub value: Option<T>,
    /// The request that `value` answers, unless a run has outdated it.
    answered: Option<Request>,
}

impl<T> Default for Fetched<T> {
    fn default() -> Self {
        Fetched { value: None, answered: None }
    }
}

impl<T> Fetched<T> {
    /// The wanted request, if it has yet to be answered. If none is wanted, the value goes.
    pub(super) fn missing(&mut self, wanted: Option<Request>) -> Option<Request> {
        if wanted.is_none() {
            *self = Fetched::default();
        }
        wanted.filter(|wanted| self.answered.as_ref() != Some(wanted))
    }

    pub(super) fn accept(&mut self, request: Request, value: Option<T>) {
        (self.answered, self.value) = (Some(request), value);
    }

    pub(super) fn outdate(&mut self) {
        self.answered = None;
    }

    /// The value, unless it answers an older request.
    pub(super) fn for_request(&self, request: &Request) -> Option<&T> {
        self.value.as_ref().filter(|_| self.answered.as_ref() == Some(request))
    }
}
