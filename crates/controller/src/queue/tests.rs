use vitals_core::Name;

use super::{lines::FLOOD, *};

fn wakeup(name: &str, kind: &str, lane: Lane) -> Wakeup {
    Wakeup { key: Key::Work(Name::new("", name)).into(), kind: Kind::new("v1", kind), lane, cluster: None }
}

fn push(queue: &mut Queue, name: &str, kind: &str, lane: Lane) {
    queue.push(wakeup(name, kind, lane), Instant::now());
}

fn push_change_in(queue: &mut Queue, name: &str, cluster: &str) {
    queue.push(Wakeup { cluster: Some(cluster.into()), ..wakeup(name, "K", Lane::Live) }, Instant::now());
}

fn pop(queue: &mut Queue) -> Option<Job> {
    queue.pop(Instant::now(), |_| 1, |_| false)
}

fn take(queue: &mut Queue, name: &str) -> Job {
    let job = pop(queue).unwrap();
    assert_eq!(*job.key, Key::Work(Name::new("", name)));
    job
}

#[test]
fn a_live_change_overtakes_the_sweep_and_is_not_run_twice() {
    let queue = &mut Queue::new(1);
    push(queue, "a", "K", Lane::Sweep);
    push(queue, "b", "K", Lane::Sweep);
    push(queue, "b", "K", Lane::Live);
    for name in ["b", "a"] {
        let job = take(queue, name);
        queue.finish(&job, None);
    }
    assert!(pop(queue).is_none());
}

#[test]
fn a_key_that_changes_while_it_runs_runs_again_afterwards() {
    let queue = &mut Queue::new(1);
    push(queue, "a", "K", Lane::Sweep);
    let job = take(queue, "a");
    push(queue, "a", "K", Lane::Live);
    assert!(pop(queue).is_none());
    queue.finish(&job, None);
    let job = take(queue, "a");
    queue.finish(&job, Some(Timer { lane: Lane::Live, due: job.since }));
    take(queue, "a");
}

#[test]
fn a_sweep_runs_at_half_width_only_while_live_changes_are_written() {
    let (mut queue, now) = (Queue::new(3), Instant::now());
    for name in ["a", "b", "c", "d"] {
        push(&mut queue, name, "Swept", Lane::Sweep);
        push(&mut queue, &name.to_uppercase(), "Busy", Lane::Live);
    }
    queue.note_live_write(now);
    let mut started =
        |at| std::iter::from_fn(|| queue.pop(at, |_| 1, |_| false)).map(|job| job.lane).collect::<Vec<_>>();
    assert_eq!(started(now), [Lane::Live, Lane::Live, Lane::Live, Lane::Sweep, Lane::Sweep]);
    assert_eq!(started(now + MAKING_WAY), [Lane::Sweep]);
}

#[test]
fn a_sweep_takes_few_wide_bindings_at_once() {
    let mut queue = Queue::new(16);
    (0..16).for_each(|number| push(&mut queue, &number.to_string(), "K", Lane::Sweep));
    assert_eq!(std::iter::from_fn(|| queue.pop(Instant::now(), |_| 100, |_| false)).count(), 2);
}

#[test]
fn a_sweep_goes_round_in_order_and_no_key_can_keep_it_back() {
    let queue = &mut Queue::new(1);
    for name in ["c", "a", "b"] {
        push(queue, name, "K", Lane::Sweep);
    }
    for name in ["a", "b", "c", "a"] {
        let job = take(queue, name);
        queue.finish(&job, None);
        push(queue, "a", "K", Lane::Sweep);
    }
}

#[test]
fn many_changes_in_one_member_do_not_hold_up_one_in_another() {
    let queue = &mut Queue::new(1);
    for (name, cluster) in [("a", "east"), ("b", "east"), ("c", "east"), ("d", "east"), ("e", "west"), ("d", "north")] {
        push_change_in(queue, name, cluster);
    }
    for name in ["a", "e", "d", "b", "c"] {
        let job = take(queue, name);
        queue.finish(&job, None);
    }
    assert!(pop(queue).is_none());
}

#[test]
fn a_flood_in_one_member_takes_no_slot_from_a_change_in_another() {
    let queue = &mut Queue::new(1);
    (0..2 * FLOOD).for_each(|number| push_change_in(queue, &number.to_string(), "east"));
    push_change_in(queue, "elsewhere", "west");
    assert_eq!([take(queue, "0").in_flood, take(queue, "elsewhere").in_flood], [true, false]);
    assert!(pop(queue).is_none());
}

#[test]
fn it_is_busy_from_a_push_until_that_job_is_finished() {
    let queue = &mut Queue::new(1);
    assert!(!queue.is_busy());
    push(queue, "a", "K", Lane::Live);
    assert!(queue.is_busy());
    let job = take(queue, "a");
    assert!(queue.is_busy());
    queue.finish(&job, None);
    assert!(!queue.is_busy());
}

#[test]
fn a_stuck_kind_holds_up_only_itself() {
    let queue = &mut Queue::new(1);
    push(queue, "a", "Slow", Lane::Live);
    take(queue, "a");
    push(queue, "b", "Slow", Lane::Live);
    push(queue, "c", "Quick", Lane::Live);
    take(queue, "c");
    assert_eq!(queue.backlog(Lane::Live, Instant::now()).keys, 1);
}
