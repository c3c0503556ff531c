//! A node of tree-sitter's tree, with its place in the file.

use crate::edit::Span;

#[derive(Clone, Copy)]
pub struct Concrete<'t> {
    pub node: tree_sitter::Node<'t>,
    /// The part of the file that was parsed.
    pub parsed: &'t Span,
    /// How many bytes were put before that.
    pub padding: usize,
}

impl<'t> Concrete<'t> {
    pub fn kind(&self) -> &'t str {
        self.node.kind()
    }

    pub fn span(&self) -> Span {
        let place = |offset: usize| {
            (offset.saturating_sub(self.padding) + self.parsed.start).min(self.parsed.end)
        };
        place(self.node.start_byte())..place(self.node.end_byte())
    }

    pub fn field(&self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..*self })
    }

    pub fn field_span(&self, name: &str) -> Option<Span> {
        self.field(name).map(|field| field.span())
    }

    pub fn children(&self) -> Vec<Self> {
        self.node.named_children(&mut self.node.walk()).map(|node| Self { node, ..*self }).collect()
    }
}
