//! Loads and stores: consecutive, reversed, in groups, gathered, or one lane at a time.

use rcc_ir::*;

use super::super::accesses::LoopAccess;
use super::super::groups::Group;
use super::Widener;

impl Widener<'_> {
    /// Gives the vector that is loaded.
    pub(super) fn access(&mut self, inst: Value) -> Option<Value> {
        let (candidate, lanes) = (self.candidate, self.lanes);
        let memory = &candidate.memory;
        let number = memory
            .accesses
            .iter()
            .position(|access| access.inst == inst)?;
        let access = &memory.accesses[number];
        let mut groups = candidate.groups(lanes, self.copy.active.is_some());
        if let Some(group) = groups.find(|group| group.field_of(number).is_some()) {
            return self.grouped(group, number);
        }
        let value = access.is_store().then(|| self.stored(access));
        let mask = self.running_lanes(access.block);
        let is_sure = !candidate.body.is_conditional(access.block);
        let result = match memory.stride(access) {
            Some(stride) if stride.abs() == access.size => {
                self.consecutive(access, stride < 0, mask, value)
            }
            // Even in a folded tail, the first lane is always on.
            Some(0) if is_sure && value.is_none() => {
                let scalar = self.one_lane(access, 0, None);
                self.inside().splat(scalar, lanes)
            }
            Some(0) if mask.is_none() => self.one_lane(access, lanes - 1, value),
            _ if mask.is_some()
                || candidate
                    .unit
                    .has_gather(access.ty.vector(lanes), access.is_store()) =>
            {
                self.gathered(access, mask, value)
            }
            _ => self.lane_by_lane(access, value),
        };
        value.is_none().then_some(result)
    }

    fn stored(&mut self, store: &LoopAccess) -> Value {
        let choices: Vec<Value> = store
            .stored
            .iter()
            .map(|&value| self.whole(value))
            .collect();
        match choices[..] {
            [only] => only,
            _ => self.blend(store.block, &choices),
        }
    }

    /// Where a stream, plus `offset`, is in one lane of this copy.
    fn stream_address(&mut self, (stream, offset): (usize, i64), lane: u32) -> Value {
        let stride = self.candidate.memory.streams[stream].stride;
        let offset = offset + stride * i64::from(self.copy.number * self.lanes + lane);
        let operands = [self.candidate.outset.streams[stream], self.index];
        match stride as i32 {
            0 => self.before().offset(operands[0], offset, Flags::empty()),
            scale => self
                .inside()
                .inst(Op::Address { scale, offset }, Type::PTR, &operands),
        }
    }

    fn reversed(&mut self, vector: Value, is_reversed: bool) -> Value {
        let lanes = (0..self.lanes).rev();
        match is_reversed {
            true => self.inside().permute(vector, lanes),
            false => vector,
        }
    }

    fn consecutive(
        &mut self,
        access: &LoopAccess,
        is_reversed: bool,
        mask: Option<Value>,
        value: Option<Value>,
    ) -> Value {
        let lowest = if is_reversed { self.lanes - 1 } else { 0 };
        let address = self.stream_address(access.track.unwrap_or_default(), lowest);
        let [mask, value] =
            [mask, value].map(|it| it.map(|vector| self.reversed(vector, is_reversed)));
        let (ty, align) = (access.ty.vector(self.lanes), self.element_align(access));
        let others = self.function.poison(ty);
        let mut builder = self.inside();
        let inst = match (mask, value) {
            (None, None) => builder.load(ty, address, Access::plain(align)),
            (None, Some(value)) => builder.store(address, value, Access::plain(align)),
            (Some(mask), None) => builder.masked_load(address, align, mask, others),
            (Some(mask), Some(value)) => builder.masked_store(address, align, mask, value),
        };
        self.reversed(inst, is_reversed && value.is_none())
    }

    /// The alignment of every lane's address, which a conditional access promises only of those that run.
    fn element_align(&self, access: &LoopAccess) -> Align {
        access
            .align
            .at_offset(self.candidate.memory.stride(access).unwrap_or(0) as u64)
    }

    fn gathered(
        &mut self,
        access: &LoopAccess,
        mask: Option<Value>,
        value: Option<Value>,
    ) -> Value {
        let lanes = self.lanes;
        let addresses = match access.track.zip(self.candidate.memory.stride(access)) {
            Some((track, stride)) => {
                let (first, offsets) = (
                    self.stream_address(track, 0),
                    self.steps(self.function.ty(self.index), stride),
                );
                let mut builder = self.inside();
                let operands = [builder.splat(first, lanes), offsets];
                builder.inst(
                    Op::Address {
                        scale: 1,
                        offset: 0,
                    },
                    Type::PTR.vector(lanes),
                    &operands,
                )
            }
            None => self.whole(self.function.operand(access.inst, 0)),
        };
        let mask = mask.unwrap_or_else(|| self.function.int(Type::I1.vector(lanes), -1));
        let others = self.function.poison(access.ty.vector(lanes));
        match value {
            Some(value) => self.inside().scatter(addresses, access.align, mask, value),
            None => self.inside().gather(addresses, access.align, mask, others),
        }
    }

    fn lane_by_lane(&mut self, access: &LoopAccess, value: Option<Value>) -> Value {
        let mut loaded = self.function.poison(access.ty.vector(self.lanes));
        for lane in 0..self.lanes {
            let scalar = self.one_lane(access, lane, value);
            if value.is_none() {
                loaded = self.inside().insert_lane(loaded, scalar, lane);
            }
        }
        loaded
    }

    fn one_lane(&mut self, access: &LoopAccess, lane: u32, value: Option<Value>) -> Value {
        let address = match access.track {
            Some(track) => self.stream_address(track, lane),
            None => self.lane_address(self.function.operand(access.inst, 0), lane),
        };
        let mut builder = self.inside();
        match value.map(|vector| builder.extract_lane(vector, lane)) {
            Some(scalar) => builder.store(address, scalar, Access::plain(access.align)),
            None => builder.load(access.ty, address, Access::plain(access.align)),
        }
    }

    /// One lane of a computed address. An element of an array is found from its index, which is narrower.
    fn lane_address(&mut self, address: Value, lane: u32) -> Value {
        let op = self.function.op(address);
        if matches!(op, Op::Address { scale, .. } if scale != 0)
            && let [base, index] = self.function.leading_operands(address)
            && !self.candidate.body.defines(self.function, base)
            && let Some(&indexes) = self.copy.vectors.get(&index)
        {
            let (ty, signed) = (
                self.function.ty(index),
                self.candidate.recipes[&index].signed,
            );
            let mut builder = self.inside();
            let narrow = builder.extract_lane(indexes, lane);
            let index = builder.resize(narrow, ty, signed);
            return builder.inst(op, Type::PTR, &[base, index]);
        }
        let addresses = self.whole(address);
        self.inside().extract_lane(addresses, lane)
    }

    /// One member of a group. The whole group is loaded with the first that is needed.
    fn grouped(&mut self, group: &Group, number: usize) -> Option<Value> {
        let (memory, lanes) = (&self.candidate.memory, self.lanes);
        let member = |field: u32| {
            let found = group.members.iter().find(|member| member.1 == field);
            &memory.accesses[found
                .expect("only loads leave gaps, and none at the start")
                .0]
        };
        let is_reversed = memory.streams[group.stream].stride < 0;
        let lowest = if is_reversed { lanes - 1 } else { 0 };
        let (track, access) = (
            (group.stream, group.offset),
            Access::plain(self.element_align(member(0))),
        );
        if group.is_store {
            (number == group.leader()).then_some(())?;
            let field = |field: u32| {
                let vector = self.stored(member(field));
                self.reversed(vector, is_reversed)
            };
            let fields = (0..group.factor).map(field).collect();
            let (address, all) = (self.stream_address(track, lowest), self.interleave(fields));
            self.inside().store(address, all, access);
            return None;
        }
        let key = group.leader();
        if !self.copy.groups.contains_key(&key) {
            let address = self.stream_address(track, lowest);
            let all = self
                .inside()
                .load(group.ty.vector(lanes * group.factor), address, access);
            self.copy.groups.insert(key, all);
        }
        let (all, field) = (self.copy.groups[&key], group.field_of(number)?);
        let picked = self
            .inside()
            .permute(all, (0..lanes).map(|lane| lane * group.factor + field));
        Some(self.reversed(picked, is_reversed))
    }

    /// The first lane of each field, then the second of each, and so on.
    fn interleave(&mut self, mut fields: Vec<Value>) -> Value {
        let (factor, lanes) = (fields.len() as u32, self.lanes);
        let padding = self.function.poison(self.function.ty(fields[0]));
        fields.resize(fields.len().next_power_of_two(), padding);
        let mut builder = self.inside();
        while fields.len() > 2 {
            let width = 2 * builder.function.ty(fields[0]).lanes();
            fields = fields
                .chunks(2)
                .map(|pair| builder.shuffle(pair[0], pair[1], 0..width))
                .collect();
        }
        let picks = (0..factor * lanes).map(|place| place % factor * lanes + place / factor);
        builder.shuffle(fields[0], fields[1], picks)
    }
}
