//! Powers, logarithms and trigonometry, from the system's library on Unix.
//!
//! MinGW gets `sin(pi)` wrong from its fifth digit, and `10.0**100` in its last. WebAssembly has only
//! `libm`, which misses `exp(1)`. So on those they come from `pxfm`, which rounds correctly, and thus
//! nearly always agrees with Linux. MinGW's `round` and `fma` are wrong too. Those have one right
//! answer, and come from `libm` on every system.

macro_rules! functions {
    ($($name:ident($($argument:ident),*) = $elsewhere:ident;)*) => {$(
        #[inline]
        pub fn $name($($argument: f64),*) -> f64 {
            #[cfg(not(unix))]
            return pxfm::$elsewhere($($argument),*);
            #[cfg(unix)]
            return f64::$name($($argument),*);
        }
    )*};
}

functions! {
    powf(base, exponent) = f_pow;
    exp(x) = f_exp;
    ln(x) = f_log;
    log2(x) = f_log2;
    log10(x) = f_log10;
    sin(x) = f_sin;
    cos(x) = f_cos;
    tan(x) = f_tan;
    asin(x) = f_asin;
    acos(x) = f_acos;
    atan(x) = f_atan;
    atan2(y, x) = f_atan2;
    sinh(x) = f_sinh;
    cosh(x) = f_cosh;
    tanh(x) = f_tanh;
}
