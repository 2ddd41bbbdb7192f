//! Random clicks, drags, keys and sizes. `MONKEY_ACTIONS` makes it do more, and `MONKEY_SEED` others.

use crate::harness::{Window, eventually};

/// All but Ctrl+Q, and nothing that could spell a path out of the test's own folder.
const KEYS: &str = "a b c d e f g k l m n p q r s t v w x y z 0 1 2 3 4 5 6 9 space comma less greater plus minus \
    question bracketleft bracketright Left Right Up Down Home End Delete BackSpace Tab Return Return Escape Escape \
    Escape Escape Prior Next F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 shift+F1 shift+F2 shift+Next shift+Next shift+Prior shift+F6 ctrl+e shift+F4 shift+F8 shift+g ctrl+z \
    ctrl+shift+z ctrl+a ctrl+c ctrl+x ctrl+v ctrl+t ctrl+n ctrl+o ctrl+s ctrl+r ctrl+shift+n ctrl+equal ctrl+minus";
const SIZES: [(u64, u64); 8] =
    [(1280, 720), (1280, 720), (1280, 720), (900, 600), (500, 700), (1280, 150), (120, 90), (1, 1)];

/// It begins in the course, which has simulated cores, scripts and exercises.
const ARGUMENTS: [&str; 1] = ["course.toml"];
const COURSE: &str =
    "format = 1\ntitle = 'Monkey'\nlessons = ['first-lock', 'leaves', 'balancers', 'readers']";

struct Monkey {
    state: u64,
    size: (u64, u64),
}

impl Monkey {
    fn below(&mut self, bound: u64) -> u64 {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) % bound
    }

    /// Most controls are in the bars at the top and the bottom, and in the side panel.
    fn point(&mut self) -> String {
        let (width, height) = self.size;
        let (x, y) = (self.below(width), self.below(height));
        let (x, y) = match self.below(6) {
            0 => (x, y % 70),
            1 => (x, height - 1 - y % 30),
            2 => (width - 1 - x % 324, y),
            _ => (x, y),
        };
        format!("mousemove {x} {y}")
    }

    /// As a command of xdotool.
    fn action(&mut self, window: &str) -> String {
        let keys: Vec<_> = KEYS.split_whitespace().collect();
        match self.below(100) {
            0..45 => format!("{} sleep 0.02 click 1", self.point()),
            45..55 => {
                format!("{} mousedown 1 sleep 0.02 {} sleep 0.02 mouseup 1", self.point(), self.point())
            }
            55..62 => format!("{} click {}", self.point(), 2 + self.below(4)),
            62..97 => format!("{} key {}", self.point(), keys[self.below(keys.len() as u64) as usize]),
            _ => {
                self.size = SIZES[self.below(SIZES.len() as u64) as usize];
                format!("windowsize {window} {} {}", self.size.0, self.size.1)
            }
        }
    }
}

/// Where the system tells. It is only shown, since a click may well ask for a far larger world.
fn resident_kb(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse().ok())
}

#[test]
fn no_run_of_clicks_keys_and_sizes_ends_or_hangs_the_window() {
    let number =
        |name, usual| std::env::var(name).map_or(usual, |text| text.parse().expect("a whole number"));
    let mut window = Window::display();
    std::fs::write(window.path(ARGUMENTS[0]), COURSE).unwrap();
    window.start(&ARGUMENTS);
    let (mut id, mut monkey) = (window.id(), Monkey { state: number("MONKEY_SEED", 1), size: SIZES[0] });
    let mut most_kb = 0;
    for count in 1..=number("MONKEY_ACTIONS", 200) {
        let action = monkey.action(&id);
        if let Some(status) = window.try_xdotool(&action.split(' ').collect::<Vec<_>>()) {
            assert!(status.success(), "{status} before action {count}, `{action}`");
            println!("it found Quit after {count} actions");
            window.start(&ARGUMENTS);
            (id, monkey.size) = (window.id(), SIZES[0]);
        }
        most_kb = most_kb.max(resident_kb(window.process_id()).unwrap_or(0));
        if count % 500 == 0 {
            println!("{count} actions: at most {} kB since the last line", std::mem::take(&mut most_kb));
        }
    }
    window.xdotool(&["windowsize", &id, "1280", "720"]);
    eventually("the window answers", || {
        let before = window.pixel(1270, 710);
        window.point((640, 300));
        window.keys("Escape ctrl+t");
        std::thread::sleep(std::time::Duration::from_millis(400));
        window.pixel(1270, 710) != before
    });
}
