from playwright.sync_api import expect

from tests.browser.lab import TIMEOUT_MS, find_accessibility_violations, get_button

DATA_CELL = """
    import numpy as np, time
    X = np.random.default_rng(0).uniform(-2, 2, (120, 2))
    y = np.sin(2 * X[:, 0]) + X[:, 1]
"""


def test_monitor_starts_stops_and_loads_checkpoint(lab):
    lab.run_code(DATA_CELL)
    view = lab.show_cell("""
        delay = lambda progress: time.sleep(0.05)
        learner = fw.ANFISRegressor(epochs=100_000, patience=None, callback=delay, random_state=0)
        view = fw.TrainingMonitor(learner, X, y); workbench = view.workbench; view
    """)
    set_curve = view.locator(".fw-graph").last.locator("path").last
    initial_path = set_curve.get_attribute("d")
    get_button(view, "Train").press("Enter")
    expect(view.get_by_role("progressbar")).to_be_visible()
    expect(set_curve).not_to_have_attribute("d", initial_path)
    lab.wait_until("workbench.job.step > 4")
    assert lab.evaluate("len(workbench.history)") == 1
    expect(get_button(view, "Stop and keep the best")).to_be_focused()
    lab.page.keyboard.press("Enter")
    expect(view.get_by_role("status")).to_contain_text("Stopped at epoch")
    assert lab.evaluate("view.system == workbench.job.model.system_")

    slider = view.get_by_role("slider", name="Epoch")
    slider.press("Home")
    slider.press("ArrowRight")
    lab.wait_until("view.state['job']['checkpoint']['index'] == 1")
    expect(get_button(view, "Use this epoch")).to_be_enabled()
    get_button(view, "Use this epoch").click()
    lab.wait_until("view.system == workbench.job.frames[1].system")
    assert find_accessibility_violations(view) == []


def test_monitor_continues_genetic_fit_and_shows_front_or_sets(lab):
    lab.run_code(DATA_CELL)
    view = lab.show_cell("""
        learner = fw.GeneticRuleClassifier(4, algorithm="nsga2", n_generations=3, random_state=0)
        view = fw.explore(learner.fit(X, y > 0), X, y > 0); workbench = view.workbench; view
    """)
    view.get_by_role("tab", name="Training").click()
    get_button(view, "Continue").click()
    expect(view.get_by_role("slider", name="Generation")).to_be_visible(timeout=TIMEOUT_MS)
    expect(view.get_by_role("group", name="Pareto front")).to_be_visible()
    assert lab.evaluate("workbench.front == tuple(workbench.job.model.pareto_front_)")
    view.get_by_label("Watch").select_option(label="x1")
    expect(view.locator(".fw-graph").last).to_contain_text("Degree")


def test_delta_slider_updates_parameters_and_errors(lab):
    view = lab.show_cell("view = fw.DeltaSlider(); view")
    lab.drag(view.get_by_role("slider", name="delta"), 30)
    lab.wait_until("view.delta > 0.45")
    view.get_by_role("slider", name="delta").press("End")
    view.get_by_role("slider", name="Input noise").press("ArrowRight")
    lab.wait_until("(view.delta, view.noise) == (0.9, 0.1)")
    expect(view.get_by_role("table")).to_contain_text(
        f"{lab.evaluate('view.errors')['Nie-Tan']:.4g}"
    )
    assert find_accessibility_violations(view) == []


def test_dimension_slider_updates_input_count(lab):
    view = lab.show_cell("view = fw.DimensionSlider(); view")
    slider = view.get_by_role("slider", name="Inputs")
    lab.drag(slider, 30)
    lab.wait_until("view.n_inputs > 10")
    slider.press("End")
    lab.wait_until("view.n_inputs == 2000")
    mean_max_weight = lab.evaluate("view.weights['TSK'].max(axis=1).mean()")
    expect(view).to_contain_text(f"Top rule {mean_max_weight:.0%}")
    assert find_accessibility_violations(view) == []
