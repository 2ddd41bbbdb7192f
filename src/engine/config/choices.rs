//! Options that are one of a few names, each with the sentence that help and tooltips show.

use crate::error::Error;

/// An option with a fixed list of values.
pub trait Choice: Copy + PartialEq + 'static {
    /// In the order in which they are offered.
    const ALL: &'static [Self];
    /// The spelling in flags and files.
    fn name(self) -> &'static str;
    /// One line that explains the value.
    fn summary(self) -> &'static str;

    /// The value that is spelt exactly so.
    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.name() == name)
    }

    /// The value that was meant, however it was typed. A refusal calls it a `what`.
    fn read(what: &str, typed: &str) -> Result<Self, Error> {
        let names = Self::ALL.iter().map(|choice| choice.name());
        Self::named(&as_name(typed)).ok_or_else(|| Error::unknown_name(what, typed, names))
    }
}

/// Names are in lower case with dashes, however they were typed.
pub fn as_name(typed: &str) -> String {
    typed.trim().to_lowercase().replace(['_', ' '], "-")
}

macro_rules! choice {
    ($(#[$doc:meta])* $type:ident as $what:literal { $($variant:ident = $name:literal: $summary:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String")]
        #[non_exhaustive]
        pub enum $type {
            $(#[doc = $summary] #[serde(rename = $name)] $variant,)+
        }

        impl Choice for $type {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }

            fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary),+ }
            }
        }

        impl std::str::FromStr for $type {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                Self::named(name).ok_or_else(|| Error::unknown_name($what, name, [$($name),+]))
            }
        }

        impl TryFrom<String> for $type {
            type Error = Error;

            fn try_from(name: String) -> Result<Self, Error> {
                name.parse()
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }
    };
}

choice! {
    /// A set of rules that stands for a kind of game.
    Preset as "workload" {
        Bots = "bots": "Bots choose their own actions. A crowd hardly moves, so it stresses the cost of scanning.",
        Original = "original": "The original program's: one move an action, and every second one at random. It stresses moves in a loose crowd.",
        ReadHeavy = "read-heavy": "Six sub-actions that mostly look. It stresses the cost of reading, and of locks that readers cannot share.",
        WriteHeavy = "write-heavy": "Four sub-actions in a loose crowd, which move and hit all in reach. It stresses true conflicts and large write sets.",
        Long = "long": "Sixteen sub-actions of every kind. It stresses locks taken for the worst case, and the work that an abort loses.",
    }
}

choice! {
    /// How players choose their way.
    Movement as "movement" {
        Bots = "bots": "They flee, seek apples, head for their quest and wander.",
        Original = "original": "Every second move heads for the quest, and the others go a random way at the least speed.",
    }
}

choice! {
    /// Whom an eat or an attack hits.
    Hits as "hits" {
        Nearest = "nearest": "The nearest apple or player within reach.",
        All = "all": "Every one within reach, in the order of their ids.",
    }
}

choice! {
    /// How far an action reaches.
    Range as "range" {
        Short = "short": "One move, then an eat or an attack within 8 units.",
        Long = "long": "Three moves that turn aside at obstacles, then a shot up to 64 units ahead.",
    }
}

choice! {
    /// What one ownership record of the STM guards.
    Granularity as "granularity" {
        Word = "word": "x, y and life are tracked apart: the fewest conflicts and the most bookkeeping.",
        Entity = "entity": "Each player and apple is tracked as a whole.",
        GridUnit = "grid-unit": "All that an areanode holds is tracked as one: cheap, but neighbours collide.",
    }
}

choice! {
    /// When the STM finds conflicts, and what a writer does about readers.
    Protocol as "STM protocol" {
        PessimisticWait = "pessimistic-wait": "Readers and writers exclude each other from first access; a writer waits for readers.",
        PessimisticAbort = "pessimistic-abort": "Readers and writers exclude each other from first access; a writer aborts readers.",
        PartlyReadOptimisticWait = "partly-read-optimistic-wait": "A reader waits for an earlier writer; a writer waits for earlier readers at commit.",
        PartlyReadOptimisticAbort = "partly-read-optimistic-abort": "A reader waits for an earlier writer; a writer aborts earlier readers at commit.",
        ReadOptimisticWait = "read-optimistic-wait": "Only writers exclude each other from first access; a writer waits for readers at commit.",
        ReadOptimisticAbort = "read-optimistic-abort": "Only writers exclude each other from first access; a writer aborts readers at commit.",
        OptimisticWait = "optimistic-wait": "All is settled at commit, where a writer waits for readers.",
        OptimisticAbort = "optimistic-abort": "All is settled at commit, where a writer aborts readers. The default.",
        Tl2 = "tl2": "Readers leave no mark, and check versions against a global clock instead.",
    }
}

choice! {
    /// Which of two transactions gives way.
    Contention as "contention manager" {
        Backoff = "backoff": "Whoever holds the lock wins, and the loser pauses longer after each abort.",
        OlderWins = "older-wins": "The transaction that began first wins, and the younger waits or aborts.",
    }
}

choice! {
    /// How the stages of a frame are put on the threads.
    Scheduler as "scheduler" {
        Barriers = "barriers": "Requests, admin and replies in turn, with a barrier after each: the plainest frame.",
        Dataflow = "dataflow": "A task graph: views stream into the bots' decisions, while balancing and saving run beside them.",
        Services = "services": "Services joined by queues, in which a newer update to a view replaces the waiting one.",
    }
}

choice! {
    /// How a checkpoint is kept apart from the frames that run while it is written.
    CheckpointAlgorithm as "checkpoint algorithm" {
        Naive = "naive": "Pauses to copy the whole state, and writes the copy.",
        CopyOnUpdate = "copy-on-update": "Writes what changed; an update first keeps the old value if that is still to be written.",
        Zigzag = "zigzag": "Two copies and two bits for each record, so no update waits; writes everything.",
        PingPong = "ping-pong": "Updates also fill one of two buffers, which are swapped, so no update waits; writes what changed.",
        DirtyBlocks = "dirty-blocks": "Space Tyrant's: as copy-on-update, with a flag for each 100 records that shortens the scan.",
    }
}
