//! A relay board's chip as the bus sees it, with a memory of what its pins have done.

use hearth_config::ExpanderChip;

const REGISTERS: usize = 0x16;
const DIRECTIONS: usize = 0x00;
const LATCHES: usize = 0x14;

/// What a mock relay board's pins do, with a bit for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ExpanderPins {
    /// Driven high. The rest are low, or inputs.
    pub high: u16,
    pub low: u16,
    /// Low at some instant since power-up.
    pub ever_low: u16,
    /// How many bytes the chip has been sent.
    pub bytes_written: usize,
}

pub(super) struct MockExpander {
    kind: ExpanderChip,
    pointer: usize,
    registers: [u8; REGISTERS],
    pub pins: ExpanderPins,
}

impl MockExpander {
    pub fn new(kind: ExpanderChip) -> Self {
        let mut registers = [0; REGISTERS];
        registers[DIRECTIONS..][..2].fill(0xFF);
        let high = if kind == ExpanderChip::Pcf8574 {
            0xFF
        } else {
            0
        };
        let pins = ExpanderPins {
            high,
            ..ExpanderPins::default()
        };
        Self {
            kind,
            pointer: 0,
            registers,
            pins,
        }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        for (index, &byte) in bytes.iter().enumerate() {
            self.pins.bytes_written += 1;
            match self.kind {
                ExpanderChip::Pcf8574 => self.drive(0xFF, byte.into()),
                ExpanderChip::Mcp23017 if index == 0 => self.pointer = byte.into(),
                ExpanderChip::Mcp23017 => {
                    *self.next_register() = byte;
                    self.drive(!self.pair(DIRECTIONS), self.pair(LATCHES));
                }
            }
        }
    }

    pub fn read(&mut self, buffer: &mut [u8]) {
        buffer.fill_with(|| match self.kind {
            ExpanderChip::Pcf8574 => self.pins.high.to_le_bytes()[0],
            ExpanderChip::Mcp23017 => *self.next_register(),
        });
    }

    fn next_register(&mut self) -> &mut u8 {
        let index = self.pointer % REGISTERS;
        self.pointer = index + 1;
        &mut self.registers[index]
    }

    fn pair(&self, first: usize) -> u16 {
        u16::from_le_bytes([self.registers[first], self.registers[first + 1]])
    }

    fn drive(&mut self, outputs: u16, levels: u16) {
        (self.pins.high, self.pins.low) = (outputs & levels, outputs & !levels);
        self.pins.ever_low |= self.pins.low;
    }
}
