//! Adds what has no fixed size: branches and padding.

use rcc_ir::Align;

use super::{BranchForm, CodeBuffer, Encoding, Filling, Gap, Insertion, Label};

impl<E: Encoding> CodeBuffer<E> {
    /// Pads up to a multiple of `align`, unless that takes more than `max_skip` bytes.
    pub fn align(&mut self, align: Align, max_skip: u32) {
        self.align_with(align, max_skip, None);
    }

    /// Likewise, with this byte in place of instructions that do nothing.
    pub fn align_with(&mut self, align: Align, max_skip: u32, fill: Option<u8>) {
        let max_skip = max_skip.min((align.bytes() - 1) as u32);
        if max_skip == 0 {
            return;
        }
        if self.is_text {
            let fill = fill.map(|byte| byte.to_string()).unwrap_or_default();
            self.write(format_args!(
                "\t.p2align\t{},{fill},{max_skip}\n",
                align.log2()
            ));
        }
        if self.has_bytes() {
            self.assume_align(align);
            self.add_gap(
                [0, max_skip],
                Filling::Padding {
                    align,
                    max_skip,
                    fill,
                },
            );
        }
    }

    /// Has the function start at a multiple of `align`.
    pub fn assume_align(&mut self, align: Align) {
        self.align = self.align.max(align);
    }

    /// Adds a branch in the shortest form that reaches. In text that is not laid out, the target
    /// prints it instead.
    #[inline]
    pub fn branch(&mut self, kind: u16, to: Label) {
        let filling = Filling::Branch { kind, form: 0, to };
        self.add_choice(E::branch_forms(kind), filling);
    }

    /// Adds a branch through a table that follows it, in the shortest form that reaches.
    pub fn table_branch(&mut self, kind: u16, labels: Vec<Label>) {
        let list = self.lists.len() as u32;
        let forms = E::table_forms(kind, labels.len() as u32);
        self.lists.push(labels);
        self.add_choice(
            &forms,
            Filling::Table {
                kind,
                form: 0,
                list,
            },
        );
    }

    #[inline]
    fn add_choice(&mut self, forms: &[BranchForm], filling: Filling) {
        if self.is_text {
            self.names
                .push((self.text.len(), Insertion::Gap(self.gaps.len())));
        }
        self.add_gap([forms[0].size, forms[forms.len() - 1].size], filling);
    }

    #[inline]
    fn add_gap(&mut self, [size, largest]: [u32; 2], filling: Filling) {
        debug_assert!(self.has_bytes());
        self.gap_sizes[0] += u64::from(size);
        self.gap_sizes[1] += u64::from(largest);
        self.gaps.push(Gap {
            bytes: self.bytes.len() as u32,
            size,
            filling,
        });
    }
}
