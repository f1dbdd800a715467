//! A thermometer as the bus sees it: a pointer and the registers behind it.

use hearth_config::Chip;

use super::replies::reply;

const SHUTDOWN: u8 = 0x01;

pub(super) struct MockChip {
    kind: Chip,
    command: Vec<u8>,
    pointer: u8,
    /// Temperature, configuration, low alarm, high alarm.
    registers: [[u8; 2]; 4],
    ambient: f64,
}

impl MockChip {
    /// A chip just powered, which has not measured yet.
    pub fn new(kind: Chip) -> Self {
        let configuration = match kind {
            Chip::Tmp102 => [0x60, 0xA0],
            _ => [0x00, 0x00],
        };
        Self {
            kind,
            command: Vec::new(),
            pointer: 0,
            registers: [[0, 0], configuration, [75, 0], [80, 0]],
            ambient: 0.0,
        }
    }

    /// The chip measures this, unless it is shut down.
    pub fn set_celsius(&mut self, celsius: f64) {
        self.ambient = celsius;
        let unused_bits = match self.kind {
            Chip::Tmp102 => 4,
            _ => 5,
        };
        if self.registers[1][0] & SHUTDOWN == 0 {
            let step = f64::from(1 << unused_bits);
            let word = ((celsius * 256.0 / step).round() * step) as i16;
            self.registers[0] = (word >> unused_bits << unused_bits).to_be_bytes();
        }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.command = bytes.into();
        let Some((pointer, value)) = bytes.split_first() else {
            return;
        };
        self.pointer = pointer & 0b11;
        if self.pointer != 0 && !value.is_empty() {
            let register = &mut self.registers[usize::from(self.pointer)];
            for (held, new) in register.iter_mut().zip(value) {
                *held = *new;
            }
            self.set_celsius(self.ambient);
        }
    }

    /// False if the chip does not answer.
    pub fn read(&self, buffer: &mut [u8]) -> bool {
        let bytes = match self.kind {
            Chip::Tmp102 | Chip::Lm75 => self.registers[usize::from(self.pointer)].into(),
            other => reply(other, &self.command, self.ambient),
        };
        for (byte, held) in buffer.iter_mut().zip(bytes.iter().cycle()) {
            *byte = *held;
        }
        !bytes.is_empty()
    }
}
