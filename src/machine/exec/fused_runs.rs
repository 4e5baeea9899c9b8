fused_handlers! {
    Deallocate Execute,
    Deallocate Proceed,
}
