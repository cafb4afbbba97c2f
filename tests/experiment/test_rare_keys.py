import quaysim as qs


@qs.scenario(until=100)
def mostly_dry(sim):
    boxes = sim.add_model(qs.Network()).arrivals("Boxes", every=1, item=qs.choice({"dry": 150, "reefer": 1}))
    boxes.then_sink("Out").split_by(lambda kind: kind)


def test_a_key_that_a_run_never_saw_counts_as_no_items():
    runs = qs.Experiment(mostly_dry, replications=10).run(workers=1).runs().filter(measure="entered")
    dry, reefers = (runs.filter(label=f"Out [{kind}]")["value"].to_list() for kind in ("dry", "reefer"))
    assert 0 in reefers
    assert reefers == [100 - count for count in dry]
